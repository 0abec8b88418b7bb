package protocol_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

const httpToken = "a-token-for-this-test"

// serveHTTP gives the server's address, and that of a proxy which adds the token for clients that cannot.
func serveHTTP(p *testkit.Project) (direct, withToken string) {
	cmd := p.Command(testkit.Binary(p.T), "serve", "--http", "--port", "0", "--json")
	cmd.Env = append(cmd.Env, "WICKED_TESTING_HTTP_TOKEN="+httpToken)
	stdout, err := cmd.StdoutPipe()
	testkit.Must(p.T, err)
	testkit.Must(p.T, cmd.Start())
	var said struct{ Data struct{ URL string } }
	testkit.Must(p.T, json.NewDecoder(stdout).Decode(&said))
	target, err := url.Parse(said.Data.URL)
	testkit.Must(p.T, err)
	proxy := httptest.NewUnstartedServer(nil)
	// Only the proxy's own name is exchanged for the server's, so the server still sees a foreign one.
	rename := strings.NewReplacer(proxy.Listener.Addr().String(), target.Host).Replace
	proxy.Config.Handler = &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", target.Host, rename(r.In.Host)
		r.Out.Header.Set("Authorization", "Bearer "+httpToken)
		if origin := r.In.Header.Get("Origin"); origin != "" {
			r.Out.Header.Set("Origin", rename(origin))
		}
	}}
	proxy.Start()
	p.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		proxy.Close()
	})
	return said.Data.URL, proxy.URL + target.Path
}

func TestTheMainJobOverHTTPNeedsTheToken(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{"a.md": "## Steps\n### Step 1: No token\n```bash\ntest -z \"${WICKED_TESTING_HTTP_TOKEN:-}\"\n```\n"})
	direct, withToken := serveHTTP(p)
	refused, err := http.Post(direct, "application/json", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`))
	testkit.Must(t, err)
	if refused.Body.Close(); refused.StatusCode != http.StatusUnauthorized {
		t.Errorf("with no token the status is %d", refused.StatusCode)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: withToken}, nil)
	testkit.Must(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "acceptance", Arguments: map[string]string{"scenario": "a.md"}})
	testkit.Must(t, err)
	if text, _ := json.Marshal(result.StructuredContent); !strings.Contains(string(text), `"verdict":"PASS"`) {
		t.Errorf("the result is %s", text)
	}
}

// The suite's other scenarios call for its own sample tools, prompts and resources, or for features that we do not declare.
func TestConformance(t *testing.T) {
	t.Parallel()
	node, suite := testkit.Installed(t, "node/bin/node"), testkit.Installed(t, "conformance/node_modules/.bin/conformance")
	p := testkit.NewProject(t, nil)
	_, address := serveHTTP(p)
	for scenario := range strings.FieldsSeq("server-initialize ping tools-list resources-list prompts-list server-sse-multiple-streams dns-rebinding-protection") {
		if out, err := p.Command(node, suite, "server", "--url", address, "--scenario", scenario).CombinedOutput(); err != nil || !strings.Contains(string(out), " 0 failed") {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}
