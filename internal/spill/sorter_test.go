package spill

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"pgregory.net/rapid"
)

// sortAll sorts pairs of key and value.
func sortAll(space Space, top int, pairs [][2]string) (sorted [][2]string, err error) {
	s := NewSorter(space, top)
	defer func() { err = errors.Join(err, s.Close()) }()
	for _, pair := range pairs {
		if err := s.Add(Record{[]byte(pair[0]), []byte(pair[1])}); err != nil {
			return nil, err
		}
	}
	next, err := s.Sorted()
	for err == nil {
		var r Record
		if r, err = next(); errors.Is(err, io.EOF) {
			return sorted, nil
		}
		sorted = append(sorted, [2]string{string(r.Key), string(r.Value)})
	}
	return nil, err
}

// randomPairs draws from two bytes, so that keys repeat and share prefixes.
func randomPairs(seed uint64, n int) [][2]string {
	random := rand.New(rand.NewPCG(seed, 0))
	pairs := make([][2]string, n)
	for i := range 2 * n {
		for range random.IntN(12) {
			pairs[i/2][i%2] += string(rune(random.IntN(2)))
		}
	}
	return pairs
}

func TestAnyBudgetSortsAlikeAndLeavesNoFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pairs := randomPairs(rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]int{0, 1, 50, 900}).Draw(t, "records"))
		space := Space{FS: vfs.NewMem(), Dir: "spill", Budget: rapid.SampledFrom([]int{0, 300, 4000, 12000}).Draw(t, "budget")}
		top := rapid.SampledFrom([]int{0, 1, 20, 400}).Draw(t, "top")
		got, err := sortAll(space, top, pairs)
		slices.SortFunc(pairs, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
		if top > 0 {
			pairs = pairs[:min(top, len(pairs))]
		}
		if left, _ := space.FS.List(space.Dir); err != nil || !slices.Equal(got, pairs) || len(left) > 0 {
			t.Fatalf("got %q, %v, leaving %v; want %q", got, err, left, pairs)
		}
	})
}

func TestEveryDiskErrorIsReported(t *testing.T) {
	pairs := randomPairs(1, 60)
	for failAt := 0; ; failAt++ {
		operations := 0
		fs := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(errorfs.Op) error {
			if operations++; operations == failAt+1 {
				return errorfs.ErrInjected
			}
			return nil
		}))
		_, err := sortAll(Space{FS: fs, Dir: "spill", Budget: 300}, 0, pairs)
		if operations <= failAt {
			if err != nil || failAt == 0 {
				t.Fatalf("after %d operations: %v", operations, err)
			}
			return
		}
		if !errors.Is(err, errorfs.ErrInjected) {
			t.Fatalf("operation %d failed, and the sort gave %v", failAt, err)
		}
	}
}
