//go:build !linux

package proc

// PortsOf lists the TCP ports on which processes listen whose environment holds the entry. Only Linux tells.
func PortsOf(string) []int { return nil }
