package coordinator

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/consensus"
	"ampsim/internal/event"
)

const (
	probeWait    = time.Second
	membersEvery = 200 * time.Millisecond
)

func names(count int, name func(int) string) (all []string) {
	for i := range count {
		all = append(all, name(i))
	}
	return all
}

func (n *node) coordinators() []string { return names(n.config.Coordinators, bynet.CoordinatorName) }

// identify asks nodes at once. One that does not answer has the zero Identity.
func (n *node) identify(ctx context.Context, names []string) []bynet.Identity {
	ctx, cancel := context.WithTimeout(ctx, min(probeWait, n.config.Endpoint.Network.MaxSilence()))
	defer cancel()
	ids := make([]bynet.Identity, len(names))
	var calls sync.WaitGroup
	for i, name := range names {
		calls.Go(func() {
			if id, ok := n.group.Identify(ctx, name); ok {
				ids[i] = id
			}
		})
	}
	calls.Wait()
	return ids
}

type obstacle struct {
	reason string
	// lasting is set when waiting will not help.
	lasting bool
}

// found has the first coordinator found a cluster, once every node has said that it belongs to none.
// So a coordinator that lost its folder never founds a second one.
func (n *node) found(ctx context.Context) {
	coordinators := n.coordinators()
	all := append(n.coordinators(), names(n.config.AMPs, bynet.AMPName)...)
	for pause := 2 * time.Millisecond; !n.replica.Joined() && ctx.Err() == nil; pause = min(pause+pause/8, membersEvery) {
		var members []consensus.Member
		var missing []string
		var groupLives, ampsJoined bool
		for i, id := range n.identify(ctx, all) {
			switch {
			case id.Disk == "":
				missing = append(missing, all[i])
			case i < len(coordinators):
				members, groupLives = append(members, consensus.Member{Name: id.Name, Disk: id.Disk}), groupLives || id.Joined
			default:
				ampsJoined = ampsJoined || id.Joined
			}
		}
		switch {
		case groupLives || ampsJoined && len(members) < len(coordinators):
			n.unfounded.Store(nil)
		case ampsJoined:
			n.unfounded.Store(&obstacle{"The AMPs belong to a cluster whose coordinators have all lost their folders. " +
				"Nothing has been deleted. Put those folders back, or remove the whole cluster.", true})
		case missing != nil:
			n.unfounded.Store(&obstacle{"A new cluster waits for all its nodes: " + strings.Join(missing, ", ") + " must join.", false})
		case n.config.Name == coordinators[0]:
			if err := n.replica.Found(members); err != nil {
				slog.Error("cannot found the cluster", "error", err)
			}
		}
		time.Sleep(pause)
	}
}

// watchMembers lets in each coordinator that has come back with an empty folder.
func (l *leader) watchMembers() {
	settled := map[string]int64{} // the boots that need no more looking at
	for l.term.Err() == nil && l.config.Coordinators > 1 {
		for _, name := range l.coordinators() {
			if settled[name] == l.group.Find(name).Boot {
				continue
			}
			id := l.identify(l.term, []string{name})[0]
			if id.Disk != "" && !id.Joined {
				added, err := l.replica.Admit(consensus.Member{Name: name, Disk: id.Disk})
				if err != nil {
					continue
				}
				if added {
					l.announce(event.Event{Kind: event.DiskReplaced, Node: name})
				}
			}
			settled[name] = id.Boot
		}
		time.Sleep(membersEvery)
	}
}
