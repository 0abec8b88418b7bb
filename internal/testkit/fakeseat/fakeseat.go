// Package fakeseat is a scripted AI CLI for a crew. The test binary plays the CLI, over ACP or one prompt a process,
// and asks the test, on loopback, what to do with each prompt.
package fakeseat

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

const playArg = "-play-seat"

// Tokens is what each turn over ACP reports.
const Tokens = 110

// Account is an answer long enough to count as work.
var Account = strings.Repeat("I read the code and wrote down what matters here. ", 5)

var phaseOf = lazyre.New(`(?m)^\[task: unit \d+ of \d+, phase ([^,]+),`)

// Prompt is what a seat was sent.
type Prompt struct {
	Seat, Text string
	Args, Env  []string
	// Phase is a unit's, or "ballot" or "triage".
	Phase string
	// Nth counts the earlier prompts of this phase.
	Nth int
}

// Act is what a seat does, in this order.
type Act struct {
	// Shell is run in the working directory. What it prints is said.
	Shell string
	// Edit is a path that it asks permission to write, and Ask a question that it asks. It says the reply.
	Edit, Ask string
	Say       string
	// Chunks says a dot so many times, each in a message of its own.
	Chunks int
	// Crash is printed on stderr before it exits 1, and Refuse is the message of an error reply.
	Crash, Refuse string
	Hang          bool
}

// Seats is a roster of scripted seats.
type Seats struct {
	mu      sync.Mutex
	prompts []Prompt
}

// Use makes the seats the only ones that the project's commands find. A key that ends in "1" speaks no ACP.
func Use(p *testkit.Project, script func(Prompt) Act, keys ...string) *Seats {
	s := &Seats{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var prompt Prompt
		if json.NewDecoder(r.Body).Decode(&prompt) == nil {
			_ = json.NewEncoder(w).Encode(script(s.record(prompt)))
		}
	}))
	p.T.Cleanup(server.Close)
	self, err := os.Executable()
	testkit.Must(p.T, err)
	var roster strings.Builder
	for i, key := range keys {
		fmt.Fprintf(&roster, "[[cli]]\nkey = %q\ncapabilities = \"Skill number %d, as %s has it.\"\n", key, i+1, key)
		if strings.HasSuffix(key, "1") {
			fmt.Fprintf(&roster, "headless_invocation = \"'%s' %s %s %s {PROMPT}\"\n", self, playArg, server.URL, key)
		} else {
			fmt.Fprintf(&roster, "[cli.acp]\nbinary = %q\nstart_args = [%q, %q, %q, \"acp\"]\n", self, playArg, server.URL, key)
		}
	}
	mockmodel.WriteHome(p, ".config/wicked-council/clis.toml", roster.String())
	mockmodel.OnlyBasics(p)
	return s
}

func (s *Seats) record(prompt Prompt) Prompt {
	switch match := phaseOf().FindStringSubmatch(prompt.Text); {
	case match != nil:
		prompt.Phase = match[1]
	case strings.Contains(prompt.Text, "RECOMMENDATION:"):
		prompt.Phase = "ballot"
	default:
		prompt.Phase = "triage"
	}
	prompt.Nth = len(s.Prompts(prompt.Phase))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prompts = append(s.prompts, prompt)
	return prompt
}

// Prompts are those of a phase so far.
func (s *Seats) Prompts(phase string) []Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.prompts), func(p Prompt) bool { return p.Phase != phase })
}

// Play is the CLI, if this process was started as one. Call it first in TestMain.
func Play() {
	if len(os.Args) < 5 || os.Args[1] != playArg {
		return
	}
	c := &cli{url: os.Args[2], key: os.Args[3], in: json.NewDecoder(bufio.NewReader(os.Stdin))}
	if os.Args[4] == "acp" {
		c.serve()
	} else {
		c.perform(os.Args[len(os.Args)-1], func(text string) { fmt.Print(text) })
	}
	os.Exit(0)
}

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params struct{ Prompt []struct{ Text string } }
	Result json.RawMessage
}

type cli struct {
	url, key string
	in       *json.Decoder
}

func (c *cli) send(m object) {
	m["jsonrpc"] = "2.0"
	_ = json.NewEncoder(os.Stdout).Encode(m)
}

func (c *cli) serve() {
	fmt.Println("a banner that is not JSON")
	for {
		var m message
		if c.in.Decode(&m) != nil {
			return
		}
		reply := object{"id": m.ID, "result": object{"protocolVersion": 1, "sessionId": "s"}}
		if m.Method == "session/prompt" {
			var text strings.Builder
			for _, block := range m.Params.Prompt {
				text.WriteString(block.Text)
			}
			reply["result"] = object{"stopReason": "end_turn", "usage": object{"inputTokens": 100, "outputTokens": Tokens - 100}}
			if refusal := c.perform(text.String(), c.say); refusal != "" {
				reply = object{"id": m.ID, "error": object{"code": -32603, "message": refusal}}
			}
		}
		c.send(reply)
	}
}

func (c *cli) say(text string) {
	update := object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}}
	c.send(object{"method": "session/update", "params": object{"sessionId": "s", "update": update}})
}

func (c *cli) request(method string, params object) string {
	params["sessionId"] = "s"
	c.send(object{"id": "mine", "method": method, "params": params})
	var reply message
	_ = c.in.Decode(&reply)
	return string(reply.Result) + "\n"
}

func (c *cli) perform(prompt string, say func(string)) (refusal string) {
	body, _ := json.Marshal(Prompt{Seat: c.key, Text: prompt, Args: os.Args[4:], Env: os.Environ()})
	var act Act
	response, err := http.Post(c.url, "application/json", bytes.NewReader(body))
	if err != nil || json.NewDecoder(response.Body).Decode(&act) != nil {
		os.Exit(2)
	}
	if act.Shell != "" {
		printed, _ := exec.Command("bash", "-c", act.Shell).CombinedOutput()
		say(string(printed))
	}
	if act.Edit != "" {
		say(c.request("session/request_permission", object{
			"toolCall": object{"toolCallId": "t", "kind": "edit", "locations": []object{{"path": act.Edit}}},
			"options":  []object{{"optionId": "yes", "name": "Yes", "kind": "allow_once"}, {"optionId": "no", "name": "No", "kind": "reject_once"}},
		}))
	}
	if act.Ask != "" {
		schema := object{"type": "object", "properties": object{"answer": object{"type": "string"}}}
		say(c.request("elicitation/create", object{"mode": "form", "message": act.Ask, "requestedSchema": schema}))
	}
	say(act.Say)
	for range act.Chunks {
		say(".")
	}
	if act.Crash != "" {
		fmt.Fprintln(os.Stderr, act.Crash)
		os.Exit(1)
	}
	if act.Hang {
		_ = exec.Command("sleep", "600").Run()
	}
	return act.Refuse
}
