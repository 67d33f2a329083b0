package coordinator

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"ampsim/internal/catalog"
)

var tableA, tableB = resource{table: 1}, resource{table: 2}

// askFor returns once the request is granted, refused or waiting.
func askFor(l *locks, who *locker, on resource, mode lockMode) chan error {
	answer := make(chan error, 1)
	go func() { answer <- l.acquire(context.Background(), who, on, mode) }()
	synctest.Wait()
	return answer
}

var errWaits = errors.New("it waits")

func expect(t *testing.T, what string, answer chan error, want error) {
	t.Helper()
	synctest.Wait()
	got := errWaits
	if len(answer) > 0 {
		got = <-answer
	}
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestReadersDoNotStarveAWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, first, writer, late := new(locks), &locker{age: 1}, &locker{age: 2}, &locker{age: 3}
		expect(t, "the first reader", askFor(l, first, tableA, readLock), nil)
		write, read := askFor(l, writer, tableA, writeLock), askFor(l, late, tableA, readLock)
		expect(t, "a reader behind a writer", read, errWaits)
		expect(t, "the holder's upgrade", askFor(l, first, tableA, writeLock), nil)
		l.release(first)
		expect(t, "the writer", write, nil)
		expect(t, "a reader beside a writer", read, errWaits)
		l.release(writer)
		expect(t, "the late reader", read, nil)
	})
}

func TestTheYoungestInADeadlockIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, old, young := new(locks), &locker{age: 1}, &locker{age: 2}
		askFor(l, old, tableA, writeLock)
		askFor(l, young, tableB, writeLock)
		youngs := askFor(l, young, tableA, readLock)
		olds := askFor(l, old, tableB, readLock)
		expect(t, "the younger", youngs, errVictim)
		l.release(young)
		expect(t, "the older", olds, nil)
	})
}

// The clock in a bubble moves only when everyone waits, so a timeout here is a deadlock that was missed.
func TestLocksExcludeAndNeverHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := new(locks)
		var writers [4]atomic.Int64
		var ages atomic.Uint64
		var all sync.WaitGroup
		for seed := range uint64(8) {
			random := rand.New(rand.NewPCG(seed, 0))
			all.Go(func() {
				for range 300 {
					who, mine := &locker{age: ages.Add(1)}, map[int]bool{}
					for range 3 {
						table, mode := random.IntN(len(writers)), []lockMode{readLock, writeLock}[random.IntN(2)]
						if err := l.acquire(t.Context(), who, resource{table: catalog.TableID(table)}, mode); errors.Is(err, errVictim) {
							break
						} else if err != nil || !mine[table] && writers[table].Load() > 0 {
							t.Errorf("got a lock beside a writer, or else %v", err)
						}
						if mode == writeLock && !mine[table] {
							mine[table] = true
							writers[table].Add(1)
						}
					}
					for table := range mine {
						writers[table].Add(-1)
					}
					l.release(who)
				}
			})
		}
		if all.Wait(); len(l.queues) > 0 {
			t.Errorf("%d queues are left", len(l.queues))
		}
	})
}
