package coordinator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ampsim/internal/catalog"
)

// lockMode is one mode, or the set of those that a locker holds. An intent lock on a table comes
// before a lock on one of its row hashes.
type lockMode uint8

const (
	readLock lockMode = 1 << iota
	writeLock
	intentReadLock
	intentWriteLock
)

func (m lockMode) intent() lockMode { return m << 2 }

var conflicts = map[lockMode]lockMode{
	readLock:        writeLock | intentWriteLock,
	writeLock:       readLock | writeLock | intentReadLock | intentWriteLock,
	intentReadLock:  writeLock,
	intentWriteLock: readLock | writeLock,
}

// lockWait is how long a request waits for a lock before its client is told, and asks again.
const lockWait = 5 * time.Second

var errVictim = errors.New("the youngest in a deadlock")

// resource is a table, or one row hash of it.
type resource struct {
	table catalog.TableID
	isRow bool
	hash  catalog.RowHash
}

// locks holds the locks of one epoch's transactions, first come first served. A job's hold on its
// tables is in Raft instead.
type locks struct {
	mu     sync.Mutex
	queues map[resource]*queue
}

type queue struct {
	holders map[*locker]lockMode
	waiting []*claim
}

// locker is a transaction as the locks see it. Their mu guards it.
type locker struct {
	// age is higher in a younger one.
	age   uint64
	held  []resource
	waits *claim
}

type claim struct {
	locker *locker
	on     resource
	mode   lockMode
	answer chan error
}

func (l *locks) acquire(ctx context.Context, who *locker, on resource, mode lockMode) error {
	r := &claim{who, on, mode, make(chan error, 1)}
	l.mu.Lock()
	if l.queues == nil {
		l.queues = map[resource]*queue{}
	}
	if l.queues[on] == nil {
		l.queues[on] = &queue{holders: map[*locker]lockMode{}}
	}
	who.waits, l.queues[on].waiting = r, append(l.queues[on].waiting, r)
	l.grant(on)
	for cycle := l.cycleThrough(who); cycle != nil; cycle = l.cycleThrough(who) {
		l.refuse(slices.MaxFunc(cycle, func(a, b *locker) int { return cmp.Compare(a.age, b.age) }).waits, errVictim)
	}
	l.mu.Unlock()
	select {
	case err := <-r.answer:
		return err
	case <-ctx.Done():
	case <-time.After(lockWait):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if who.waits == r {
		l.refuse(r, context.DeadlineExceeded)
	}
	return <-r.answer
}

// blockers returns those whom a request waits for. One who holds the resource already does not queue:
// those ahead may well be waiting for it.
func (l *locks) blockers(r *claim) (all []*locker) {
	q := l.queues[r.on]
	for holder, held := range q.holders {
		if holder != r.locker && held&conflicts[r.mode] != 0 {
			all = append(all, holder)
		}
	}
	for _, ahead := range q.waiting {
		if ahead == r || q.holders[r.locker] != 0 {
			break
		}
		if ahead.mode&conflicts[r.mode] != 0 {
			all = append(all, ahead.locker)
		}
	}
	return all
}

// grant answers the requests that nothing blocks.
func (l *locks) grant(on resource) {
	q := l.queues[on]
	for _, r := range slices.Clone(q.waiting) {
		if l.blockers(r) == nil {
			if q.holders[r.locker] == 0 {
				r.locker.held = append(r.locker.held, on)
			}
			q.holders[r.locker] |= r.mode
			l.answer(r, nil)
		}
	}
	if len(q.holders)+len(q.waiting) == 0 {
		delete(l.queues, on)
	}
}

func (l *locks) answer(r *claim, err error) {
	q := l.queues[r.on]
	q.waiting, r.locker.waits = slices.DeleteFunc(q.waiting, func(w *claim) bool { return w == r }), nil
	r.answer <- err
}

func (l *locks) refuse(r *claim, err error) {
	l.answer(r, err)
	l.grant(r.on)
}

// cycleThrough returns lockers who each wait for the next, and the last for the first; or nil.
// A cycle can only be closed by a new request, so it is enough to look when one is made.
func (l *locks) cycleThrough(start *locker) []*locker {
	seen := map[*locker]bool{}
	var follow func(path []*locker) []*locker
	follow = func(path []*locker) []*locker {
		last := path[len(path)-1]
		if last.waits == nil || seen[last] {
			return nil
		}
		seen[last] = true
		for _, next := range l.blockers(last.waits) {
			if next == start {
				return path
			}
			if cycle := follow(append(path, next)); cycle != nil {
				return cycle
			}
		}
		return nil
	}
	return follow([]*locker{start})
}

// release frees all that a locker holds.
func (l *locks) release(who *locker) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, on := range who.held {
		delete(l.queues[on].holders, who)
		l.grant(on)
	}
	who.held = nil
}

// holds reports whether a locker has any lock.
func (l *locks) holds(who *locker) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(who.held) > 0
}
