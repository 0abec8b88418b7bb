// Package release holds tier 3 of our suite: the release script refuses on any failure, and the npm wrapper is transparent.
package release
