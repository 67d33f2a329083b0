package local

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ampsim/internal/event"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
)

var eventWords = map[event.Kind]string{
	event.Elected:      "{node} is the leader",
	event.EpochBegan:   "epoch {count} begins: what was undecided is undone",
	event.AMPUp:        "{node} is up",
	event.AMPDown:      "{node} is down",
	event.AMPOffline:   "{node} is taken offline",
	event.AMPOnline:    "{node} is put back online",
	event.DiskReplaced: "{node} is back with an empty disk",
	event.Corruption:   "{node} found corrupt bytes of {table}, and that copy is given up",
	event.Damaged:      "{table} is damaged: {node} had the only copy of some rows",
	event.CatchingUp:   "{node} is catching up on {table}",
	event.CaughtUp:     "{node} has caught up on a copy of {table}; rows: {count}",
	event.Deadlock:     "a deadlock on {table} aborts the youngest transaction",
	event.Acquisition:  "the load of {table} takes records; durable so far: {count}",
	event.Checkpoint:   "the load of {table} is durable up to record {count}",
	event.Application:  "the load of {table} sorts and applies its records: {count}",
	event.Loaded:       "{table} is loaded; rows: {count}",
	event.SpoolLost:    "the load of {table} goes back to record 1: {node} lost the only copy of some records",
}

// WriteEvents writes the leader's recent events and then each new one, a line each, until ctx ends.
func WriteEvents(ctx context.Context, client session.Cluster, asJSON bool, w io.Writer) error {
	err := client.Follow(ctx, time.UnixMicro(0), func(e event.Event) error {
		at := time.UnixMicro(e.UnixMicro)
		text := strings.NewReplacer("{node}", e.Node, "{table}", e.Table, "{count}", humanize.Comma(e.Count)).Replace(eventWords[e.Kind])
		if asJSON {
			return json.NewEncoder(w).Encode(struct {
				Time time.Time `json:"time"`
				event.Event
				Text string `json:"text"`
			}{at.UTC(), e, text})
		}
		_, err := fmt.Fprintf(w, "%s  %-13s  %s\n", at.Format("15:04:05.000"), e.Kind, utility.Printable(text))
		return err
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C is how it ends
	}
	return err
}
