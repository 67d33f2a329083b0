package demo

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"ampsim/bynet"
	"ampsim/internal/ledger"
)

// view shows a load as it runs. Its methods may be called at the same time.
type view interface {
	line(text string)
	checkpoint(records int64)
	show(amps []bynet.NodeStatus, job bynet.JobStatus)
	// finish says that the load succeeded, which no status shows, since the job is gone by then.
	finish()
	close()
}

func (d *demo) newView() view {
	if d.Terminal == nil {
		return &plainView{demo: d}
	}
	return newLiveView(d)
}

// A style is the parameter of an ANSI escape.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (d *demo) paint(s style, text string) string {
	if d.Terminal == nil || !d.Colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (d *demo) event(s style, title, format string, args ...any) {
	d.view.line(fmt.Sprintf("%5.1f s  %s  %s", time.Since(d.began).Seconds(), d.paint(s, fmt.Sprintf("%-11s", title)), fmt.Sprintf(format, args...)))
}

type plainView struct {
	*demo
	mu sync.Mutex
}

func (v *plainView) line(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.say("%s", text)
}

func (v *plainView) checkpoint(records int64) {
	v.event(faint, "checkpoint", "%s records are durable", humanize.Comma(records))
}

func (*plainView) show([]bynet.NodeStatus, bynet.JobStatus) {}
func (*plainView) finish()                                  {}
func (*plainView) close()                                   {}

const (
	barWidth = 40
	// mostBars keeps the view on one screen.
	mostBars = 16
)

// liveView keeps the phases, the checkpoints and a bar for each AMP below the lines that scroll.
type liveView struct {
	*demo
	progress *mpb.Progress
	bars     []*mpb.Bar

	mu    sync.Mutex
	nodes []bynet.NodeStatus
	job   bynet.JobStatus
}

func newLiveView(d *demo) *liveView {
	v := &liveView{
		demo: d, progress: mpb.New(mpb.WithOutput(d.Terminal), mpb.WithRefreshRate(2*sampleInterval)),
		nodes: make([]bynet.NodeStatus, d.amps), job: bynet.JobStatus{AMPs: make([]bynet.JobShare, d.amps)},
	}
	v.addRow(func(int) string { return "" })
	v.addRow(func(int) string { return v.phases() })
	v.addRow(v.durable)
	for amp := range min(d.amps, mostBars) {
		v.addRow(func(width int) string { return v.amp(amp, width) })
	}
	return v
}

// addRow adds a line that draw renders, given the width of a bar.
func (v *liveView) addRow(draw func(width int) string) {
	const besideBar = 56
	// Add fails only after Wait.
	bar, _ := v.progress.Add(0, mpb.BarFillerFunc(func(w io.Writer, screen decor.Statistics) error {
		v.mu.Lock()
		defer v.mu.Unlock()
		_, err := io.WriteString(w, draw(min(max(screen.AvailableWidth-besideBar, 4), barWidth)))
		return err
	}))
	v.bars = append(v.bars, bar)
}

func (v *liveView) phases() string {
	var names []string
	for _, phase := range []ledger.Phase{ledger.Acquisition, ledger.Application, ledger.Applied} {
		if phase == v.job.Phase {
			names = append(names, v.paint(bold, "["+string(phase)+"]"))
		} else {
			names = append(names, v.paint(faint, " "+string(phase)+" "))
		}
	}
	return " phase      " + strings.Join(names, " → ")
}

func (v *liveView) durable(width int) string {
	return fmt.Sprintf(" durable    %s %11s records checkpointed", v.bar(width, v.job.CheckpointRecords, v.job.CheckpointRecords, v.Rows, cyan), humanize.Comma(v.job.CheckpointRecords))
}

func (v *liveView) amp(amp, width int) string {
	node, share := v.nodes[amp], v.job.AMPs[amp]
	total, colour := v.Rows/int64(v.amps), green
	rows, state := share.Spooled, fmt.Sprintf("rows spooled  pid %d", node.PID)
	if v.job.Phase == ledger.Application || v.job.Phase == ledger.Applied {
		total, rows, state = share.Spooled, share.Applied, fmt.Sprintf("rows applied  pid %d", node.PID)
	}
	switch node.State {
	case "":
		state = ""
	case bynet.Down:
		colour, state = red, "rows          "+v.paint(red, "KILLED")
	case bynet.Recovering:
		colour, state = yellow, "rows          "+v.paint(yellow, "recovering")
	}
	return fmt.Sprintf(" %-10s %s %11s %s", bynet.AMPName(amp), v.bar(width, share.Applied, share.Spooled, total, colour), humanize.Comma(rows), state)
}

// bar draws solid and then shaded, each as a part of total.
func (v *liveView) bar(width int, solid, shaded, total int64, s style) string {
	cells := func(n int64) int { return int(min(n*int64(width)/max(total, 1), int64(width))) }
	full, half := cells(solid), cells(max(solid, shaded))
	return v.paint(s, strings.Repeat("█", full)+strings.Repeat("▒", half-full)) + v.paint(faint, strings.Repeat("·", width-half))
}

func (v *liveView) line(text string) { fmt.Fprintln(v.progress, text) }

func (*liveView) checkpoint(int64) {}

func (v *liveView) show(amps []bynet.NodeStatus, job bynet.JobStatus) {
	v.mu.Lock()
	defer v.mu.Unlock()
	shares := slices.Clone(v.job.AMPs)
	for amp, share := range job.AMPs {
		if share != (bynet.JobShare{}) { // an AMP that cannot answer keeps its last bar
			shares[amp] = share
		}
	}
	v.nodes, v.job, v.job.AMPs = amps, job, shares
}

func (v *liveView) finish() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.job.Phase, v.job.CheckpointRecords = ledger.Applied, v.Rows
	for amp, share := range v.job.AMPs {
		v.job.AMPs[amp].Applied, v.nodes[amp].State = share.Spooled, bynet.Up
	}
}

func (v *liveView) close() {
	for _, bar := range v.bars {
		bar.SetTotal(-1, true)
	}
	v.progress.Wait()
}
