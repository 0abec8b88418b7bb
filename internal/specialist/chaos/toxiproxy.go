package chaos

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

var toxiproxy = specialist.Program{Name: "toxiproxy-server", Install: "brew install toxiproxy, or see https://github.com/Shopify/toxiproxy/releases"}

type toxic struct {
	Name       string         `json:"name"`
	Type       string         `json:"type"`
	Toxicity   float64        `json:"toxicity"`
	Attributes map[string]int `json:"attributes"`
}

type proxy struct {
	Name     string  `json:"name"`
	Listen   string  `json:"listen"`
	Upstream string  `json:"upstream"`
	Toxics   []toxic `json:"toxics,omitempty"`
}

// record is the injector's evidence.
type record struct {
	Toxic toxic `json:"toxic"`
	// Connections are those that carried traffic to the dependency during the fault. It is absent
	// for a Toxiproxy that we did not start.
	Connections *int `json:"connections,omitempty"`
	RolledBack  bool `json:"rolled_back"`
}

type injector struct {
	proxy
	record
	api    string
	client *http.Client
	relay  *relay
	stops  []func()
}

func openInjector(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) (i *injector, err error) {
	i = &injector{client: run.HTTPClient(), proxy: proxy{Name: cmp.Or(in.Proxy, "dependency")}}
	kind := cmp.Or(in.Fault, "latency")
	i.Toxic = toxic{Name: "wicked-testing-" + run.ID, Type: kind, Toxicity: float64(in.Radius) / 100, Attributes: map[string]map[string]int{
		"latency": {"latency": cmp.Or(in.LatencyMS, 1000)}, "timeout": {"timeout": 0}, "reset_peer": {"timeout": 0}, "bandwidth": {"rate": 1},
	}[kind]}
	if in.API == "" {
		err = i.start(ctx, run, g, in)
	} else {
		err = i.attach(ctx, run, in.API)
	}
	if err != nil {
		i.close()
	}
	return i, err
}

func (i *injector) attach(ctx context.Context, run *specialist.Run, api string) error {
	parsed, err := app.ParseURL(api)
	if err != nil {
		return err
	}
	i.api = strings.TrimSuffix(parsed.String(), "/")
	if err := i.call(ctx, http.MethodGet, i.path(), nil, &i.proxy); err != nil {
		return err
	}
	return run.CheckTarget(i.Upstream)
}

func (i *injector) start(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	address, err := app.FreeAddress()
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(address)
	stop, err := app.Serve(ctx, run, g.Execute, address, specialist.Command{Name: toxiproxy.Name, Program: toxiproxy, Args: []string{"-host", host, "-port", port}})
	if err != nil {
		return err
	}
	i.api, i.stops = "http://"+address, append(i.stops, stop)
	if i.relay, err = newRelay(in.Upstream); err != nil {
		return err
	}
	i.stops = append(i.stops, func() { _ = i.relay.Close() })
	i.Listen, i.Upstream = cmp.Or(in.Listen, "127.0.0.1:0"), i.relay.Addr().String()
	return i.call(ctx, http.MethodPost, "/proxies", i.proxy, &i.proxy)
}

func (i *injector) close() {
	for _, stop := range i.stops {
		stop()
	}
}

func (i *injector) path() string { return "/proxies/" + url.PathEscape(i.Name) }

func (i *injector) inject(ctx context.Context) error {
	// A request that was cut off could arrive after the rollback.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	err := i.call(ctx, http.MethodPost, i.path()+"/toxics", i.Toxic, &toxic{})
	if i.relay != nil {
		i.relay.used()
	}
	return err
}

// rollBack removes the fault and checks that it is gone, even if ctx has ended.
func (i *injector) rollBack(ctx context.Context) (log []byte, err error) {
	if i.relay != nil {
		i.Connections = new(i.relay.used())
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	remove := i.path() + "/toxics/" + i.Toxic.Name
	for range 3 {
		var now proxy
		removeErr := i.call(ctx, http.MethodDelete, remove, nil, nil)
		err = i.call(ctx, http.MethodGet, i.path(), nil, &now)
		if err == nil && !slices.ContainsFunc(now.Toxics, func(t toxic) bool { return t.Name == i.Toxic.Name }) {
			i.RolledBack = true
			return fmt.Appendf(log, "%s %s is gone\n", stamp.Now(), i.Toxic.Name), nil
		}
		log = fmt.Appendf(log, "%s %s may still be there: %v\n", stamp.Now(), i.Toxic.Name, cmp.Or(removeErr, err))
	}
	return log, fault.New("ERR_ROLLBACK_FAILED", "the fault may still be in place").WithFix("send DELETE %s%s", i.api, remove)
}

func (i *injector) call(ctx context.Context, method, path string, send, into any) error {
	body, err := json.Marshal(send)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, i.api+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := i.client.Do(request)
	if err != nil {
		return fault.New("ERR_TOXIPROXY", "Toxiproxy does not answer: %w", err)
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	if response.StatusCode >= 300 || into != nil && json.Unmarshal(body, into) != nil {
		return fault.New("ERR_TOXIPROXY", "Toxiproxy answered %s %s with %s: %.200q", method, path, response.Status, body)
	}
	return nil
}
