package chaos

import (
	"go/build"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ampsim/lab/chaos/rig"
)

func TestSeedsInARowCoverEveryPointAndFault(t *testing.T) {
	points, faults := map[rig.Point]bool{}, map[Fault]bool{}
	for seed := 500; seed < 500+len(rig.Sites); seed++ {
		p := newRun(Options{}, seed, "").plan
		if again := newRun(Options{}, seed, "").plan; !reflect.DeepEqual(p, again) {
			t.Fatalf("seed %d gives both %+v and %+v", seed, p, again)
		}
		points[p.site.Point] = true
		for _, fault := range p.faults {
			faults[fault] = true
		}
	}
	if len(points) != len(rig.Sites) || len(faults) != len(Faults) {
		t.Errorf("got %d of %d points, and %d of %d faults", len(points), len(rig.Sites), len(faults), len(Faults))
	}
}

func TestEveryChoiceGetsItsFault(t *testing.T) {
	for _, workload := range append([]Workload{""}, Workloads...) {
		for _, fault := range Faults {
			o := Options{Workload: workload, Faults: []Fault{fault}}
			for seed := 0; seed < 20 && o.check() == nil; seed++ {
				if p := newRun(o, seed, "").plan; !slices.Equal(p.faults, o.Faults) || workload != "" && p.workload != workload {
					t.Errorf("seed %d of %+v plans %+v", seed, o, p)
				}
			}
		}
	}
}

func TestOracleSharesNoCode(t *testing.T) {
	oracle, err := build.ImportDir("oracle", 0)
	if err != nil || slices.ContainsFunc(oracle.Imports, func(path string) bool { return strings.HasPrefix(path, "ampsim/") }) {
		t.Errorf("the oracle imports %v (%v)", oracle.Imports, err)
	}
}
