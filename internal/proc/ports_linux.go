package proc

import (
	"bytes"
	"os"
	"strings"
)

// PortsOf lists the TCP ports on which processes listen whose environment holds the entry. Only Linux tells.
func PortsOf(entry string) (ports []int) {
	listening := listeners(os.Getpid())
	for _, pid := range parsePIDs(listNames("/proc")) {
		if environ, _ := os.ReadFile(procPath(pid, "environ")); !bytes.Contains(environ, []byte(entry)) {
			continue
		}
		for _, fd := range listNames(procPath(pid, "fd")) {
			if link, _ := os.Readlink(procPath(pid, "fd/"+fd)); strings.HasPrefix(link, "socket:") && listening[link] != 0 {
				ports = append(ports, listening[link])
			}
		}
	}
	return ports
}
