//go:build !linux

package proc

// AdoptOrphans does nothing: only Linux lets a process adopt its descendants.
func AdoptOrphans() {}

func reapOrphans() {}

// Listening reports whether one of the processes listens on a TCP port. Only Linux tells.
func Listening([]Process) bool { return false }
