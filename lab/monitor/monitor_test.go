package monitor

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/internal/event"
)

func TestEventsAreLoggedButNotSteps(t *testing.T) {
	var text strings.Builder
	log := NewLog(&text, "pe1", true)
	logEvent(log, event.Event{Kind: event.Staged, Node: "pe1"})
	logEvent(log, event.Event{Kind: event.Damaged, Node: "amp2", Table: "shop.orders"})
	var got map[string]string
	if err := json.Unmarshal([]byte(text.String()), &got); err != nil {
		t.Fatal(err, text.String())
	}
	delete(got, "time")
	if want := (map[string]string{"level": "WARN", "msg": "damaged", "node": "pe1", "about": "amp2", "table": "shop.orders"}); !reflect.DeepEqual(got, want) {
		t.Errorf("logged %v, want %v", got, want)
	}
}

func TestAnEarlierObserverIsKept(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	heard := 0
	endpoint := gossip.Endpoint{Listener: listener, Observe: func(event.Event) { heard++ }}
	if err := Watch(t.Context(), "amp0", &endpoint, "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	if endpoint.Observe.Emit(event.Event{Kind: event.Sealed}); heard != 1 {
		t.Errorf("it heard %d events, want 1", heard)
	}
	if err := Watch(t.Context(), "amp0", &endpoint, listener.Addr().String()); err == nil {
		t.Error("a port in use was not refused")
	}
}

func TestRoutes(t *testing.T) {
	var serving atomic.Bool
	identify := func() bynet.Identity { return bynet.Identity{Serving: serving.Load()} }
	m := newMetrics("amp0", identify)
	for _, e := range []event.Event{{Kind: event.Settled, Count: 7}, {Kind: event.Spooled, Count: 30}, {Kind: event.Spooled, Count: 12}} {
		m.count(e)
	}
	for _, c := range []struct {
		serving    bool
		path, line string
		code       int
	}{
		{false, "/healthz", "alive", http.StatusOK},
		{false, "/readyz", "not serving", http.StatusServiceUnavailable},
		{true, "/readyz", "serving", http.StatusOK},
		{false, "/metrics", `ampsim_serving{node="amp0"} 0`, http.StatusOK},
		{true, "/metrics", `ampsim_serving{node="amp0"} 1`, http.StatusOK},
		{true, "/metrics", `ampsim_leader{node="amp0"} 0`, http.StatusOK},
		{true, "/metrics", `ampsim_epoch{node="amp0"} 7`, http.StatusOK},
		{true, "/metrics", `ampsim_spooled_records_total{node="amp0"} 42`, http.StatusOK},
		{true, "/metrics", `ampsim_events_total{kind="spooled",node="amp0"} 2`, http.StatusOK},
		{true, "/debug/pprof/", "not found", http.StatusNotFound},
	} {
		serving.Store(c.serving)
		reply := httptest.NewRecorder()
		routes(m, identify).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, c.path, nil))
		if reply.Code != c.code || !strings.Contains(reply.Body.String(), c.line+"\n") {
			t.Errorf("%s: %d, want %d and %q:\n%s", c.path, reply.Code, c.code, c.line, reply.Body)
		}
	}
}
