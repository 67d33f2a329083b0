package chaos

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"ampsim/lab/chaos/rig"
)

// Workload is what clients do while the cluster is broken.
type Workload string

// The workloads.
const (
	Load         Workload = "load"
	Transactions Workload = "transactions"
	// Constraints is Transactions on tables with indexes, foreign keys and a trigger.
	Constraints Workload = "constraints"
)

// Workloads lists them all.
var Workloads = []Workload{Load, Transactions, Constraints}

// plan is all that a seed decides before the run starts.
type plan struct {
	workload           Workload
	amps, coordinators int
	fallback           bool
	// pauses has some loads stop after a first file, to be finished or abandoned.
	pauses bool
	faults []Fault
	// site is that of the CrashPoint among the faults.
	site rig.Site
}

func (p plan) String() string {
	return fmt.Sprintf("%s on %d+%d nodes%s", p.workload, p.coordinators, p.amps, map[bool]string{true: " with FALLBACK"}[p.fallback])
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (o Options) check() error {
	if o.Plant != "" && o.Workload != Transactions {
		return fmt.Errorf("a bug can be planted only with --workload %s", Transactions)
	}
	if o.Workload != "" && o.Workload != Load && slices.Contains(o.Faults, TwinClient) {
		return fmt.Errorf("the fault %s needs a job to take over, and so --workload %s", TwinClient, Load)
	}
	return nil
}

// reaching returns the workloads that reach a cause.
func reaching(cause rig.Cause) []Workload {
	switch cause {
	case rig.Load, rig.KeyedLoad, rig.PausedLoad, rig.AbandonedLoad, rig.LostTable, rig.LostSpool:
		return []Workload{Load}
	case rig.Transactions, rig.MirroredTransactions:
		return []Workload{Transactions, Constraints}
	}
	return Workloads
}

func wipes(cause rig.Cause) bool {
	return cause == rig.Rebuild || cause == rig.LostTable || cause == rig.LostSpool
}

// newPlan takes the crash points in turn, so that any stretch of seeds as long as their list has them all.
func newPlan(o Options, seed int, random *rand.Rand) plan {
	p := plan{workload: o.Workload, amps: 2 + random.IntN(3), coordinators: pick(random, 1, 1, 1, 3, 3, 3, 3, 3, 5), fallback: random.IntN(3) > 0}
	others := slices.Clone(o.Faults)
	if others == nil {
		others = slices.Clone(Faults)
	}
	if i := slices.Index(others, CrashPoint); i >= 0 {
		others = slices.Delete(others, i, i+1)
		sites := slices.DeleteFunc(slices.Clone(rig.Sites), func(s rig.Site) bool {
			return o.Workload != "" && !slices.Contains(reaching(s.Cause), o.Workload)
		})
		p.site, p.faults = sites[seed%len(sites)], []Fault{CrashPoint}
	} else if slices.Equal(others, []Fault{TwinClient}) {
		p.workload = Load
	}
	p.workload = cmp.Or(p.workload, pick(random, reaching(p.site.Cause)...))
	p.pauses = p.site.Cause == rig.PausedLoad || p.site.Cause == rig.AbandonedLoad

	random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	others = slices.DeleteFunc(others, func(f Fault) bool {
		return f == TwinClient && p.workload != Load || f == Wipe && wipes(p.site.Cause) || p.pauses && f.upsetsPauses()
	})
	p.faults = append(p.faults, others[:min(len(others), 1+random.IntN(2))]...)
	p.pauses = p.pauses || !wipes(p.site.Cause) && !slices.ContainsFunc(p.faults, Fault.upsetsPauses) && random.IntN(3) == 0

	// A wipe comes first: after another fault, it could take the only current copy.
	if i := slices.Index(p.faults, Wipe); i >= 0 {
		p.faults[0], p.faults[i] = Wipe, p.faults[0]
		p.fallback = p.fallback || p.workload != Load
	}
	switch p.site.Cause {
	case rig.MirroredTransactions, rig.AMPOutage, rig.Rebuild:
		p.fallback = true
	case rig.LostTable, rig.LostSpool:
		p.fallback = false
	}
	return p
}

// mayLoseRows is true where the only copy of some is wiped. Their table must then refuse to be read.
func (p plan) mayLoseRows() bool {
	return !p.fallback && (wipes(p.site.Cause) || slices.Contains(p.faults, Wipe))
}

func (p plan) protection() string {
	if p.fallback {
		return "FALLBACK"
	}
	return "NO FALLBACK"
}
