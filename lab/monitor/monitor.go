package monitor

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/internal/event"
)

const (
	probeTimeout   = time.Second
	requestTimeout = 10 * time.Second
	maxScrapes     = 4
)

// Watch has the events of a node's endpoint logged, before any observer that it already has hears of
// them. Unless address is empty, it also serves /metrics, /healthz and /readyz there until ctx ends.
func Watch(ctx context.Context, node string, endpoint *gossip.Endpoint, address string) error {
	if address != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return fmt.Errorf("serving metrics: %w", err)
		}
		identify := prober(ctx, *endpoint)
		m := newMetrics(node, identify)
		endpoint.Observe = before(endpoint.Observe, m.count)
		server := &http.Server{Handler: routes(m, identify), ReadTimeout: requestTimeout, WriteTimeout: requestTimeout}
		context.AfterFunc(ctx, func() { server.Close() })
		go server.Serve(listener) //nolint:errcheck // it ends only when closed
		slog.Info("serving metrics and health", "http", listener.Addr().String())
	}
	endpoint.Observe = before(endpoint.Observe, func(e event.Event) { logEvent(slog.Default(), e) })
	return nil
}

func before(next, first event.Observer) event.Observer {
	return func(e event.Event) {
		if first(e); next != nil {
			next(e)
		}
	}
}

// prober asks the node as its peers do, so one that has stopped answering them has the zero Identity.
func prober(ctx context.Context, endpoint gossip.Endpoint) func() bynet.Identity {
	network, self := bynet.Network{Secret: endpoint.Network.Secret}, bynet.Place{Address: endpoint.Listener.Addr().String()}
	return func() bynet.Identity {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		id, _ := bynet.Identify.CallOnce(ctx, network, self, bynet.Probe, bynet.None{})
		return id
	}
}

func routes(m *metrics, identify func() bynet.Identity) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !identify().Serving {
			http.Error(w, "not serving", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "serving")
	})
	return mux
}
