# The gate's job decides, so a scenario that fails does not fail this one.
wicked-testing acceptance scenarios --shard "$SHARD/@COUNT@" || true
mkdir -p .wicked-testing
wicked-testing key >.wicked-testing/shard.key
tar -cf "wicked-shard-$SHARD.tar" -C .wicked-testing .
