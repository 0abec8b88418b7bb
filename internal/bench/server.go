package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	listTools   = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
	askOracle   = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"test-oracle","arguments":{"question":"Show the last 10 runs"}}}`
)

// server is a side that starts an MCP server, and is timed until its answer to one request has arrived.
func (l *lab) server(name, dir, binary, request, want string) side {
	return side{name, func() (s sample, err error) {
		cmd := l.command(dir, binary, "serve")
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr); err != nil {
			return s, err
		}
		began := time.Now()
		if err := cmd.Start(); err != nil {
			return s, err
		}
		answer, err := converse(in, bufio.NewReader(out), initialize, initialized+"\n"+request)
		s.wall, s.memory = time.Since(began), peakMemory(cmd)
		if err := errors.Join(err, in.Close(), cmd.Wait()); err != nil {
			return s, err
		}
		if s.cpu = cpuOf(cmd); !strings.Contains(answer, want) {
			return s, fmt.Errorf("the answer lacks %s: %.2000s", want, answer)
		}
		return s, nil
	}}
}

// converse waits for the answer to each message, and returns the last.
func converse(in io.Writer, out *bufio.Reader, messages ...string) (answer string, err error) {
	for _, message := range messages {
		if _, err := fmt.Fprintln(in, message); err != nil {
			return "", err
		}
		if answer, err = out.ReadString('\n'); err != nil {
			return "", err
		}
	}
	return answer, nil
}

func start(l *lab) error {
	const want = `"name":"test-oracle"`
	got, err := l.compare(101, l.server("start to tools/list", l.dir, l.binary, listTools, want), l.server("the bare binary", l.dir, l.bare, listTools, want))
	if err == nil {
		l.report("ours / bare", ratio(got[0], got[1]), 1.5)
		l.reportMemory("our peak memory, MB", got[0], 30)
	}
	return err
}

func oracle(l *lab) error {
	const few, want = 200, `"count":10`
	many := l.scaled(100_000)
	large, small, err := l.ledgers(many, few)
	if err != nil {
		return err
	}
	got, err := l.compare(101,
		l.server(fmt.Sprintf("start to an answer at %d runs", many), large, l.binary, askOracle, want),
		l.server("the bare binary, on the same index", large, l.bare, askOracle, want),
		l.server(fmt.Sprintf("ours at %d runs", few), small, l.binary, askOracle, want))
	if err == nil {
		l.report("ours / bare", ratio(got[0], got[1]), 1.5)
		l.report(fmt.Sprintf("%d runs / %d", many, few), ratio(got[0], got[2]), 1.25)
	}
	return err
}
