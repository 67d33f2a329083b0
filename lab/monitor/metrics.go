package monitor

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"ampsim/bynet"
	"ampsim/internal/event"
)

// metrics has no label that a user chooses, such as a table's name, so it is bounded and gives nothing away.
type metrics struct {
	registry        *prometheus.Registry
	events          *prometheus.CounterVec
	spooled, loaded prometheus.Counter
	epoch           prometheus.Gauge
}

func newMetrics(node string, identify func() bynet.Identity) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"node": node}, registry))
	flag := func(name, help string, isSet func() bool) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if isSet() {
				return 1
			}
			return 0
		})
	}
	flag("ampsim_serving", "1 in an AMP that has settled, and in a coordinator that knows its leader.", func() bool { return identify().Serving })
	flag("ampsim_leader", "1 in the coordinator that leads.", func() bool { return identify().Leads })
	return &metrics{
		registry: registry,
		events:   add.NewCounterVec(prometheus.CounterOpts{Name: "ampsim_events_total", Help: "Events of this node, by kind."}, []string{"kind"}),
		spooled:  add.NewCounter(prometheus.CounterOpts{Name: "ampsim_spooled_records_total", Help: "Records that this AMP has spooled, resent ones included."}),
		loaded:   add.NewCounter(prometheus.CounterOpts{Name: "ampsim_loaded_rows_total", Help: "Rows of the loads that ended under this leader."}),
		epoch:    add.NewGauge(prometheus.GaugeOpts{Name: "ampsim_epoch", Help: "The last epoch that this node began as leader, or settled in as an AMP."}),
	}
}

func (m *metrics) count(e event.Event) {
	m.events.WithLabelValues(string(e.Kind)).Inc()
	switch count := float64(e.Count); e.Kind {
	case event.Spooled:
		m.spooled.Add(count)
	case event.Loaded:
		m.loaded.Add(count)
	case event.EpochBegan, event.Settled:
		m.epoch.Set(count)
	}
}
