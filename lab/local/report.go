package local

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ampsim/bynet"
	"ampsim/loaders/utility"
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
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\t%s\n", node.Name, node.Role, node.State, pid, node.Address, remark(node))
	}
	if len(s.Jobs) > 0 {
		fmt.Fprintln(columns, "\nTABLE\tUTILITY\tPHASE\tCHECKPOINT")
	}
	for _, job := range s.Jobs {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s records\n", utility.Printable(job.Table), job.Utility, job.Phase, humanize.Comma(job.CheckpointRecords))
	}
	for _, table := range s.Damaged {
		fmt.Fprintf(columns, "\n%s is damaged: it lost rows with a disk. Empty it with DELETE, or drop it.\n", utility.Printable(table))
	}
	fmt.Fprintf(columns, "\n%s\n", s.quorumLine())
	if s.SupervisorPID != 0 {
		fmt.Fprintf(columns, "The supervisor is pid %d.\n", s.SupervisorPID)
	}
	_ = columns.Flush() // a Builder takes everything
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	return nil
}

func remark(node bynet.NodeStatus) string {
	behind := english.Plural(node.Behind, "table", "") + " behind"
	switch {
	case node.Problem != "":
		return node.Problem
	case node.Leader:
		return "leader"
	case node.Awaits != nil:
		return behind + ", and cannot catch up until " + english.WordSeries(node.Awaits, "and") + " " + english.PluralWord(len(node.Awaits), "is", "are") + " back"
	case node.Behind > 0:
		return behind
	}
	return ""
}

func (s Status) quorumLine() string {
	coordinators := s.WithRole(bynet.RoleCoordinator)
	all := len(coordinators)
	running := len(slices.DeleteFunc(coordinators, func(n bynet.NodeStatus) bool { return n.State == bynet.Down }))
	count := fmt.Sprintf("%d of %s running, %d needed.", running, english.Plural(all, "coordinator", ""), all/2+1)
	if s.Quorum {
		return "Quorum: " + count
	}
	return "No quorum, so nothing is decided: " + count
}

// Describe says in a sentence how far a node has got.
func (s Status) Describe(node bynet.NodeStatus) string {
	switch {
	case node.State == bynet.Offline:
		return fmt.Sprintf("%s is offline until `ampsim node online %[1]s`.", node.Name)
	case node.State == bynet.Down:
		return fmt.Sprintf("%s is down. %s", node.Name, cmp.Or(node.Problem, "`ampsim node start "+node.Name+"` starts it."))
	case !s.Quorum:
		return fmt.Sprintf("%s is running. %s", node.Name, s.quorumLine())
	case node.Behind > 0:
		return fmt.Sprintf("%s is back, but %s.", node.Name, remark(node))
	}
	return fmt.Sprintf("%s is %s.", node.Name, node.State)
}
