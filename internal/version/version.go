// Package version names this build.
package version

// Name is the product's name in commands, configs and protocols.
const Name = "wicked-testing"

// Number follows on from the Node package's 0.3.3.
const Number = "0.4.0"
