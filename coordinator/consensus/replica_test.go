package consensus

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
)

// asLeader opens a replica on fs and runs work once it leads. It returns fs as a power loss then leaves it.
func asLeader(t *testing.T, fs *vfs.MemFS, work func(*Replica)) (after *vfs.MemFS) {
	r, err := Open(Config{Name: "pe0", FS: fs, Dir: "/raft", Silence: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if !r.Joined() {
		if err := r.Found([]Member{r.Self}); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	r.Lead(ctx, func(context.Context) {
		defer stop()
		work(r)
		after = fs.CrashClone(vfs.CrashCloneCfg{})
	})
	return after
}

func commit(t *testing.T, r *Replica, edit func(*state.Draft)) {
	d := &state.Draft{State: r.State()}
	edit(d)
	if err := r.Commit(r.State().Epoch(), d.Change); err != nil {
		t.Error(err)
	}
}

func TestStateSurvivesPowerLossThroughSnapshotAndLog(t *testing.T) {
	const made = 2 * snapshotEvery
	fs := asLeader(t, vfs.NewCrashableMem(), func(r *Replica) {
		for i := range made {
			commit(t, r, func(d *state.Draft) { d.PutDatabase(catalog.Database{Name: fmt.Sprint("db", i), Perm: int64(i)}) })
		}
		if err := r.raft.Snapshot().Error(); err != nil {
			t.Error(err)
		}
		commit(t, r, func(d *state.Draft) { d.DropDatabase("DB0") })
	})
	asLeader(t, fs, func(r *Replica) {
		s := r.State()
		if len(s.Databases) != made-1 || s.Database("db0") != nil || s.Database("db5").Perm != 5 {
			t.Errorf("%d databases came back", len(s.Databases))
		}
		if first, err := (logStore{r.db}).FirstIndex(); err != nil || first < snapshotEvery {
			t.Errorf("the log still starts at %d: %v", first, err)
		}
	})
}

func TestAChangeFromAnOlderEpochIsRefused(t *testing.T) {
	asLeader(t, vfs.NewCrashableMem(), func(r *Replica) {
		commit(t, r, func(d *state.Draft) { d.PutCluster(state.Cluster{Epoch: 2}) })
		late := &state.Draft{State: r.State()}
		late.PutVerdict(bynet.Txn{Epoch: 1, Serial: 1})
		if err := r.Commit(1, late.Change); !bynet.Transient(err) || len(r.State().Verdicts) > 0 {
			t.Errorf("got %v, and verdicts %v", err, r.State().Verdicts)
		}
	})
}
