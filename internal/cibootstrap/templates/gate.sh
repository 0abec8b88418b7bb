status=0
wicked-testing gate --run --base "${BASE:?there is no base commit}" --markdown >"$SUMMARY" || status=$?
cat "$SUMMARY"
wicked-testing report --html .wicked-testing/report.html || true
exit "$status"
