//go:build !linux

package experiment

import (
	"context"
	"fmt"
	"runtime"
)

// load fills every processor, since the run cannot be held to one.
func (s *setting) load() error {
	_, err := s.spin(runtime.NumCPU() * slowdown / 2)
	return err
}

func isolated(context.Context, bool) ([]string, error) {
	return nil, fmt.Errorf("making a network namespace %w: only Linux has them", ErrUnavailable)
}

func wrap(mode string, _ []string) (int, error) { return 0, fmt.Errorf("unknown mode %q", mode) }
