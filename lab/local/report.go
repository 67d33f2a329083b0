package local

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"ampsim/bynet"
	"ampsim/loaders/query"
)

// WriteJSON writes the status for programs. Its lists are never null.
func (s Status) WriteJSON(w io.Writer) error {
	s.Nodes = append([]bynet.NodeStatus{}, s.Nodes...)
	s.Jobs = append([]bynet.JobStatus{}, s.Jobs...)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

// WriteText writes the status for people.
func (s Status) WriteText(w io.Writer) error {
	if len(s.Nodes) == 0 {
		_, err := fmt.Fprintln(w, "There is no cluster yet. `ampsim up` starts one, and so does any client.")
		return err
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "NODE\tROLE\tSTATE\tPID\tADDRESS")
	for _, node := range s.Nodes {
		pid := "-"
		if node.PID != 0 {
			pid = strconv.Itoa(node.PID)
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\t%s\n", node.Name, node.Role, node.State, pid, node.Address, node.Problem)
	}
	if len(s.Jobs) > 0 {
		fmt.Fprintln(columns, "\nTABLE\tUTILITY\tPHASE\tCHECKPOINT")
	}
	for _, job := range s.Jobs {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s records\n", query.Printable(job.Table), job.Utility, job.Phase, humanize.Comma(job.CheckpointRecords))
	}
	if s.SupervisorPID != 0 {
		fmt.Fprintf(columns, "\nThe supervisor is pid %d.\n", s.SupervisorPID)
	}
	_ = columns.Flush() // a Builder takes everything
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	return nil
}
