package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// explainWidth is that of a line, which fits BTEQ's default.
const explainWidth = 75

// Explain tells in words the locks and the steps of a query, a change or a macro.
func Explain(call Call, cat Catalog) (lines []string, err error) {
	paragraphs, err := explain(call, cat)
	for i, paragraph := range paragraphs {
		line := fmt.Sprintf("%3d)", i+1)
		for word := range strings.FieldsSeq(paragraph) {
			if utf8.RuneCountInString(line+word) >= explainWidth {
				lines, line = append(lines, line), "    "
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return lines, err
}

func explain(call Call, cat Catalog) (paragraphs []string, _ error) {
	switch stmt := call.Statement.(type) {
	case syntax.Definition:
		return nil, dberr.Unsupported("EXPLAIN of a DDL statement")
	case *syntax.Exec:
		calls, err := Expand(call, stmt, cat)
		for i := 0; i < len(calls) && err == nil; i++ {
			var more []string
			more, err = explain(calls[i], cat)
			paragraphs = append(paragraphs, more...)
		}
		return paragraphs, err
	}
	p, err := Bind(call, cat)
	if err != nil {
		return nil, err
	}
	if locks := lockWords(p.Locks); locks != "" {
		paragraphs = append(paragraphs, "Lock "+locks+".")
	}
	for _, s := range p.Steps {
		paragraphs = append(paragraphs, whoRuns(s, call.Session.HashMap.AMPs)+": "+strings.Join(s.Story, "; ")+".")
	}
	if len(p.Firings) > 0 {
		paragraphs = append(paragraphs, "Fire the triggers.")
	}
	if p.Otherwise == nil {
		return paragraphs, nil
	}
	more, err := explain(*p.Otherwise, cat)
	return append(append(paragraphs, "If no row was updated, go on."), more...), err
}

func lockWords(locks []algebra.Lock) string {
	var parts []string
	for _, lock := range locks {
		part := fmt.Sprintf("%s for %s", lock.Table.Name, []string{"access", "read", "write", "write"}[lock.Severity])
		if lock.Hash != nil {
			part = "one row hash of " + part
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", and ")
}

func whoRuns(s *step.Step, amps int) string {
	switch {
	case s.Local():
		return "On the coordinator"
	case s.Once:
		return "On any one AMP"
	case s.Root.Only != nil:
		return fmt.Sprintf("On AMP %d alone", *s.Root.Only)
	case s.Root.Idle(amps, func(int) bool { return true }):
		return "On each AMP that has rows to work on"
	}
	return "On all AMPs"
}
