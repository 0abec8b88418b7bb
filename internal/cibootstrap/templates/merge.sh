# Each shard has a key of its own, trusted because this pipeline's own job handed it over.
SHARDS=$(mktemp -d)
for SHARD in @WORDS@; do
  mkdir -p "$SHARDS/$SHARD/.wicked-testing"
  tar -xf "wicked-shard-$SHARD.tar" -C "$SHARDS/$SHARD/.wicked-testing"
  rm "wicked-shard-$SHARD.tar"
done
WICKED_TESTING_TRUSTED_KEYS=$(cat "$SHARDS"/*/.wicked-testing/shard.key)
export WICKED_TESTING_TRUSTED_KEYS
wicked-testing merge "$SHARDS"/*
