// Package loopback tells this machine's addresses from all others, without asking DNS.
package loopback

import (
	"net/netip"
	"strings"
)

// IsHost reports whether a host name or address, without a port, can only mean this machine.
func IsHost(host string) bool {
	if strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return true
	}
	addr, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && addr.Unmap().IsLoopback()
}
