package chaos

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"ampsim/lab/chaos/rig"
)

// Summary is what a sweep did and found.
type Summary struct {
	Runs           int     `json:"runs"`
	AverageSeconds float64 `json:"average_seconds"`
	// Faults counts those that landed, and CrashPoints the crashes at each point, 0 included.
	Faults      map[Fault]int     `json:"faults"`
	CrashPoints map[rig.Point]int `json:"crash_points"`
	Violations  []Violation       `json:"violations"`
}

// Violation is a run that failed.
type Violation struct {
	Seed    int    `json:"seed"`
	Problem string `json:"problem"`
	// Folder has the timeline, and each process's log and data.
	Folder string `json:"folder"`
	Repeat string `json:"repeat"`
}

type result struct {
	seed      int
	plan      plan
	landed    []Fault
	points    []rig.Point
	took      time.Duration
	violation *Violation
}

func (r result) String() string {
	verdict := "ok"
	if r.violation != nil {
		problem, _, _ := strings.Cut(r.violation.Problem, "\n")
		verdict = "FAILED: " + problem
	}
	return fmt.Sprintf("seed %d: %s; %s; %.1f s; %s", r.seed, r.plan, List(r.landed, ", "), r.took.Seconds(), verdict)
}

func newSummary() *Summary {
	s := &Summary{Faults: map[Fault]int{}, CrashPoints: map[rig.Point]int{}, Violations: []Violation{}}
	for _, site := range rig.Sites {
		s.CrashPoints[site.Point] = 0
	}
	return s
}

func (s *Summary) add(r result) {
	s.Runs++
	s.AverageSeconds += (r.took.Seconds() - s.AverageSeconds) / float64(s.Runs)
	for _, fault := range r.landed {
		s.Faults[fault]++
	}
	for _, point := range r.points {
		s.CrashPoints[point]++
	}
	if r.violation != nil {
		s.Violations = append(s.Violations, *r.violation)
	}
}

// Print writes the summary for a person.
func (s *Summary) Print(out io.Writer) {
	var faults []string
	for _, fault := range slices.Sorted(maps.Keys(s.Faults)) {
		faults = append(faults, fmt.Sprintf("%s %d", fault, s.Faults[fault]))
	}
	hit := maps.Clone(s.CrashPoints)
	maps.DeleteFunc(hit, func(_ rig.Point, crashes int) bool { return crashes == 0 })
	fmt.Fprintf(out, "runs: %d, of %.1f s on average\nfaults landed: %s\ncrash points hit: %d of %d\nviolations: %d\n",
		s.Runs, s.AverageSeconds, strings.Join(faults, ", "), len(hit), len(s.CrashPoints), len(s.Violations))
	for _, v := range s.Violations {
		fmt.Fprintf(out, "\nseed %d: %s\n  timeline, logs and data: %s\n  repeat it with: %s\n", v.Seed, v.Problem, v.Folder, v.Repeat)
	}
}
