// Command bench prints each of the project's speed ratios from one run. See docs/performance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
)

type row struct {
	name    string
	measure func(*lab) error
}

var rows = []row{
	{"steps", steps}, {"history", history}, {"start", start}, {"oracle", oracle}, {"queries", queries},
	{"rebuild", rebuild}, {"jobs", jobs}, {"gate", gate}, {"seal", seal},
}

func rowNames() (names []string) {
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

func main() {
	l := &lab{}
	flag.BoolVar(&l.quick, "quick", false, "a tenth of each size and of the rounds; no target is judged")
	flag.StringVar(&l.dir, "keep", "", "a `folder` in which fixtures are kept and reused (default: a temporary one)")
	flag.StringVar(&l.binary, "binary", "", "the `file` to measure (default: built from this checkout)")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/bench [flags] [ROW...]\nrows: %s\n", strings.Join(rowNames(), " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.Contains(rowNames(), name) {
			fmt.Fprintf(os.Stderr, "there is no row %q; flags come first\n", name)
			flag.Usage()
			os.Exit(64)
		}
	}
	if err := run(l, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(l *lab, picked []string) (err error) {
	var stop func()
	l.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if l.dir == "" {
		if l.dir, err = os.MkdirTemp("", "wicked-testing-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(l.dir)) }()
	}
	if err := l.prepare(); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s. Medians of interleaved rounds.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, r := range rows {
		if l.ctx.Err() == nil && (len(picked) == 0 || slices.Contains(picked, r.name)) {
			fmt.Printf("\n%s\n", r.name)
			if failure := r.measure(l); failure != nil {
				fmt.Println("  not measured:", failure)
				err = errors.New("a row could not be measured")
			}
		}
	}
	return errors.Join(err, l.ctx.Err())
}
