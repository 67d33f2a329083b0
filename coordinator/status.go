package coordinator

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

const reportWait = 2 * time.Second

// status asks each AMP now, since gossip takes seconds to notice a death.
func (l *leader) status(ctx context.Context, _ bynet.None) (bynet.ClusterStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, reportWait)
	defer cancel()
	e := l.epoch.Load()
	amps, reports := make([]bynet.NodeStatus, len(e.links)), make([]bynet.AMPReport, len(e.links))
	var calls sync.WaitGroup
	for amp, link := range e.links {
		calls.Go(func() { amps[amp], reports[amp] = e.inquire(ctx, amp, link) })
	}
	calls.Wait()
	self := bynet.NodeStatus{
		Name: l.config.Name, Role: bynet.RoleCoordinator, State: bynet.Up, Leader: true,
		PID: os.Getpid(), Address: l.config.Endpoint.Advertise,
	}
	status := bynet.ClusterStatus{Nodes: append([]bynet.NodeStatus{self}, amps...), IdleSeconds: l.sessions.idle().Seconds()}
	for _, job := range unfinishedJobs(l.replica.State()) {
		shares := make([]bynet.JobShare, len(reports))
		for amp, report := range reports {
			shares[amp] = report.Jobs[job.ID]
			shares[amp].Spooled = max(shares[amp].Spooled, job.Segments[amp:amp+1].Tally().Rows)
		}
		status.Jobs = append(status.Jobs, bynet.JobStatus{
			Table: job.Target.Name.String(), Utility: "fastload", Phase: l.phaseOf(job), CheckpointRecords: job.Progress.Read(), AMPs: shares,
		})
	}
	return status, nil
}

func (e *epoch) inquire(ctx context.Context, amp int, link *link) (node bynet.NodeStatus, report bynet.AMPReport) {
	node = bynet.NodeStatus{Name: bynet.AMPName(amp), Role: bynet.RoleAMP, State: bynet.Down}
	if link.member.Boot == 0 {
		return node, report
	}
	report, err := bynet.Report.Call(ctx, link.peer, bynet.None{})
	if err != nil || report.Boot != link.member.Boot {
		return node, bynet.AMPReport{}
	}
	node.State, node.PID, node.Address = bynet.Recovering, link.member.PID, link.member.Address
	if problem := link.problem.Load(); problem != nil {
		node.Problem = *problem
	} else if link.isSettled() && e.ctx.Err() == nil {
		node.State = bynet.Up
	}
	return node, report
}

func unfinishedJobs(s *state.State) []*state.Job {
	jobs := slices.DeleteFunc(slices.Collect(maps.Values(s.Jobs)), func(job *state.Job) bool { return !job.Unfinished() })
	slices.SortFunc(jobs, func(a, b *state.Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs
}

func (l *leader) phaseOf(job *state.Job) ledger.Phase {
	if !l.running(job) {
		return ledger.Paused
	}
	return job.Phase
}

var (
	objectName = types.Type{Kind: types.VarChar, Length: 257}

	// fastlog has a row for each unfinished load. It is made from the jobs whenever it is read.
	fastlog = &catalog.Table{Name: catalog.Name{Database: sysAdmin, Table: "Fastlog"}, Multiset: true, Columns: []catalog.Column{
		{Name: "DatabaseName", Type: objectName},
		{Name: "TableName", Type: objectName},
		{Name: "UserName", Type: objectName},
		{Name: "ErrorTable1", Type: objectName},
		{Name: "ErrorTable2", Type: objectName},
		{Name: "Phase", Type: types.Type{Kind: types.VarChar, Length: 16}},
		{Name: "CheckpointRecords", Type: types.Type{Kind: types.BigInt}},
		{Name: "StartTime", Type: types.Type{Kind: types.Timestamp}},
	}}

	errFastlogChange = dberr.New(dberr.NoObjectAccess, "SYSADMIN.Fastlog can only be read.").
				WithWayOut("Abandon a load with: ampsim abort DATABASE.TABLE")
)

func (l *leader) fastlogRows() row.Reader {
	var rows row.Batch
	for _, job := range unfinishedJobs(l.replica.State()) {
		var r row.Row
		for i, value := range []types.Value{
			types.NewString(job.Target.Name.Database), types.NewString(job.Target.Name.Table), types.NewString(job.User),
			types.NewString(job.Errors.Name.String()), types.NewString(job.Violations.Name.String()),
			types.NewString(string(l.phaseOf(job))), types.NewInt(job.Progress.Read()), types.NewTimestamp(time.Unix(job.UnixStart, 0).UTC()),
		} {
			r = types.Append(r, fastlog.Columns[i].Type, value)
		}
		rows = rows.Append(r)
	}
	return &rows
}
