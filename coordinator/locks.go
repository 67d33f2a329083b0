package coordinator

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

// lockMode is the share of a table's semaphore that a holder takes.
type lockMode int64

const (
	accessLock lockMode = 0
	readLock   lockMode = 1
	writeLock  lockMode = math.MaxInt32
)

// lockWait is how long a request waits for a lock before its client is told, and asks again.
const lockWait = 5 * time.Second

// locks holds the table locks of running statements, first come first served. A job's hold on its
// tables is in Raft instead.
type locks struct {
	mu     sync.Mutex
	tables map[catalog.TableID]*tableLock
}

type tableLock struct {
	*semaphore.Weighted
	users int
}

// acquire locks tables in id order, so it cannot deadlock. The unlock function may be called twice.
func (l *locks) acquire(ctx context.Context, mode lockMode, ids ...catalog.TableID) (unlock func(), err error) {
	if mode == accessLock {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	var held []catalog.TableID
	unlock = sync.OnceFunc(func() {
		for _, id := range held {
			l.use(id, -1).Release(int64(mode))
		}
	})
	for _, id := range slices.Sorted(slices.Values(ids)) {
		if l.use(id, 1).Acquire(ctx, int64(mode)) != nil {
			l.use(id, -1)
			unlock()
			return nil, dberr.New(dberr.Unavailable, "Another statement holds a lock on the table.")
		}
		held = append(held, id)
	}
	return unlock, nil
}

// use counts those who hold or await a lock, so that it is kept only while it is needed.
func (l *locks) use(id catalog.TableID, delta int) *tableLock {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tables == nil {
		l.tables = map[catalog.TableID]*tableLock{}
	}
	lock := l.tables[id]
	if lock == nil {
		lock = &tableLock{Weighted: semaphore.NewWeighted(int64(writeLock))}
		l.tables[id] = lock
	}
	if lock.users += delta; lock.users == 0 {
		delete(l.tables, id)
	}
	return lock
}
