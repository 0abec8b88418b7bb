package tools

import _ "github.com/wicked-testing/wicked-testing/internal/specialist/flaky" // flaky-test-hunter
