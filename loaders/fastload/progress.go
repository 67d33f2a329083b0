package fastload

import (
	"cmp"
	"time"

	"ampsim/internal/ledger"
	"ampsim/loaders/load"
)

const (
	// defaultInterval is the records between progress lines when there is no CHECKPOINT.
	defaultInterval = 100_000
	// barDelay keeps a short load from flashing a bar.
	barDelay = 300 * time.Millisecond
)

// progress reports on one input as it loads.
type progress struct {
	*interpreter
	size  int64
	began time.Time
	// logged is the record up to which no more progress lines are due.
	logged int64
	bar    *bar
}

func newProgress(in *interpreter, size int64) *progress {
	return &progress{interpreter: in, size: size, began: time.Now(), logged: max(in.records.first-1, 0)}
}

func (p *progress) watch() load.Watch {
	watch := load.Watch{
		Resumed: func(next int64) {
			p.logged = next - 1
			p.log.message("The last checkpoint was at record %d", next-1)
			p.log.message("Starting to send to RDBMS with record %d", next)
		},
		Durable: p.durable,
		Recovered: func(next int64) {
			p.log.message("A node failed and is back; the job goes on from record %d", next)
		},
		Untranslatable: func(r ledger.Reject) {
			p.log.warn("Record %d is rejected for its field %s: %d %s", r.Position.Record(), r.Field, r.Code, r.Reason)
		},
	}
	if p.recordFormat().displayErrors {
		watch.Skipped = p.displayMalformed
	}
	if p.env.Terminal {
		watch.Acknowledged = p.acknowledged
	}
	return watch
}

// durable names only records that a checkpoint covers, so a restart by hand may start at the next.
func (p *progress) durable(record int64) {
	if p.options.verbose {
		p.log.message("Checkpoint at record %d", record)
	}
	every := cmp.Or(p.begun.checkpoint, defaultInterval)
	for n := p.logged/every + 1; n <= record/every && !p.options.brief; n++ {
		p.log.message("Starting row %d", n*every)
	}
	p.logged = max(p.logged, record)
	p.event(notifyHigh, "checkpoint")
}

func (p *progress) acknowledged(record, bytes int64) {
	if p.bar == nil && time.Since(p.began) > barDelay {
		p.bar = newBar(p.log, p.env, p.job.Table.Name.String(), p.size, record)
	}
	if p.bar != nil {
		p.bar.set(record, bytes)
	}
}

func (p *progress) close() {
	if p.bar != nil {
		p.bar.close()
	}
}

// displayMalformed is DISPLAY_ERRORS.
func (in *interpreter) displayMalformed(r ledger.Reject) {
	in.log.alert("Error at record number %d: %s\n%s", r.Position.Record(), r.Reason, r.Text)
}
