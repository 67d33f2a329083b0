package spill

import (
	"container/heap"
	"errors"
	"io"
)

// Merge joins sorted streams into one. It reads nothing before its own first record is asked for.
func Merge(streams []Stream) Stream {
	var heads headHeap
	return func() (Record, error) {
		if len(heads) > 0 {
			var err error
			switch heads[0].Record, err = heads[0].next(); {
			case err == nil:
				heap.Fix(&heads, 0)
			case errors.Is(err, io.EOF):
				heap.Pop(&heads)
			default:
				return Record{}, err
			}
		}
		for ; len(streams) > 0; streams = streams[1:] {
			if r, err := streams[0](); err == nil {
				heap.Push(&heads, &head{r, streams[0]})
			} else if !errors.Is(err, io.EOF) {
				return Record{}, err
			}
		}
		if len(heads) == 0 {
			return Record{}, io.EOF
		}
		return heads[0].Record, nil
	}
}

// head is a stream and the last record read from it.
type head struct {
	Record
	next Stream
}

type headHeap []*head

func (h headHeap) Len() int           { return len(h) }
func (h headHeap) Less(i, j int) bool { return h[i].compare(h[j].Record) < 0 }
func (h headHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *headHeap) Push(x any)        { *h = append(*h, x.(*head)) }

func (h *headHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
