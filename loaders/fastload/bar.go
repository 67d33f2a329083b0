package fastload

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"ampsim/loaders/utility"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// bar shows an acquisition on the terminal, without colour. The log scrolls above it.
type bar struct {
	screen  *mpb.Progress
	line    *mpb.Bar
	record  atomic.Int64
	restore func()
}

// newBar starts at a record of an input of size bytes. It shows a spinner if the size is 0.
func newBar(log *logger, env utility.Env, table string, size, first int64) *bar {
	b := &bar{screen: mpb.New(mpb.WithOutput(env.Stderr), mpb.WithAutoRefresh())}
	b.record.Store(first)
	began := time.Now()
	counts := decor.Any(func(decor.Statistics) string {
		record := b.record.Load()
		rate := float64(record-first) / time.Since(began).Seconds()
		return fmt.Sprintf("%s records, %s/s", humanize.Comma(record), humanize.Comma(int64(rate)))
	})
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if size == 0 {
		style = mpb.SpinnerStyle().PositionLeft()
	}
	b.line = b.screen.New(size, style, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(table)), mpb.AppendDecorators(counts))
	b.restore = log.divert(b.screen, isTerminal(env.Stdout))
	return b
}

func (b *bar) set(record, bytes int64) {
	b.record.Store(record)
	b.line.SetCurrent(bytes)
}

func (b *bar) close() {
	b.line.Abort(true)
	b.screen.Wait()
	b.restore()
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
