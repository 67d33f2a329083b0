package coordinator

import (
	"cmp"
	"context"
	"sync"

	"ampsim/internal/event"
)

// keptNews is how far back a new follower, or a slow one, can read.
const keptNews = 1000

// news holds the leader's latest events, for those who follow them.
type news struct {
	mu     sync.Mutex
	events []event.Event
	total  int
	// more is closed, and replaced, at each event.
	more chan struct{}
}

// announce emits an event, which is about the leader itself unless it names a node.
func (l *leader) announce(e event.Event) {
	e.Node = cmp.Or(e.Node, l.config.Name)
	if e = l.config.Endpoint.Observe.Emit(e); e.Kind.Step() {
		return
	}
	n := &l.news
	n.mu.Lock()
	defer n.mu.Unlock()
	n.events = append(n.events[max(0, len(n.events)-keptNews):], e)
	n.total++
	close(n.more)
	n.more = make(chan struct{})
}

func (n *news) follow(ctx context.Context, since int64, send func(event.Event) error) error {
	for seen := 0; ; {
		n.mu.Lock()
		fresh, more := n.events[max(0, len(n.events)-(n.total-seen)):], n.more
		seen = n.total
		n.mu.Unlock()
		for _, e := range fresh {
			if e.UnixMicro <= since {
				continue
			}
			if err := send(e); err != nil {
				return err
			}
		}
		select {
		case <-more:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
