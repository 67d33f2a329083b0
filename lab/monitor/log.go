// Package monitor shows a node to its operator: a structured log, Prometheus metrics and health checks.
package monitor

import (
	"context"
	"io"
	"log/slog"
	"slices"

	"ampsim/internal/event"
)

// NewLog returns a log, of text or JSON lines, in which each line names the node.
func NewLog(to io.Writer, node string, asJSON bool) *slog.Logger {
	var handler slog.Handler = slog.NewTextHandler(to, nil)
	if asJSON {
		handler = slog.NewJSONHandler(to, nil)
	}
	return slog.New(handler).With("node", node)
}

var troubles = []event.Kind{event.AMPDown, event.DiskReplaced, event.Corruption, event.Damaged, event.Deadlock, event.SpoolLost}

func logEvent(log *slog.Logger, e event.Event) {
	if e.Kind.Step() {
		return
	}
	level := slog.LevelInfo
	if slices.Contains(troubles, e.Kind) {
		level = slog.LevelWarn
	}
	attrs := []slog.Attr{slog.String("about", e.Node)}
	if e.Table != "" {
		attrs = append(attrs, slog.String("table", e.Table))
	}
	if e.Count != 0 {
		attrs = append(attrs, slog.Int64("count", e.Count))
	}
	log.LogAttrs(context.Background(), level, string(e.Kind), attrs...)
}
