package coordinator

import (
	"time"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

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
