package bynet

import (
	"ampsim/internal/catalog"
	"ampsim/internal/event"
	"ampsim/internal/ledger"
	"ampsim/internal/record"
	"ampsim/internal/types"
)

// What a client asks of the coordinator. Each call can be repeated after a lost answer.
const (
	// Status, Ready and Events need no logon. Ready fails unless the coordinator leads to a leader.
	Status Method[None, ClusterStatus] = 1
	Ready  Method[None, None]          = 9
	// Events follows the leader's events, from those after the given time in Unix microseconds.
	Events Stream[int64, event.Event] = 10
	// Logon opens a session on the connection, or resumes one that a broken connection interrupted.
	Logon  Method[LogonRequest, LogonReply] = 2
	Logoff Method[None, None]               = 3
	// Execute runs a request.
	Execute Stream[Request, ResultPart] = 4
	// Describe returns a table's definition.
	Describe Method[catalog.Name, catalog.Table] = 5
	// Rejects lists the records that a table's last job rejected, in input order.
	Rejects Stream[catalog.Name, RejectsPart] = 6
	// Verify checks one table, or all of them when the name is empty.
	Verify Method[catalog.Name, []TableCheck] = 7
	// Abort abandons the job that holds a table.
	Abort Method[catalog.Name, None] = 8
	// SetOffline takes an AMP out of the cluster, or puts it back.
	SetOffline Method[OfflineRequest, None] = 11

	// BeginLoad makes a job, or takes over the one that holds the table.
	BeginLoad Method[BeginLoadRequest, LoadState] = 16
	// Acquire opens a new attempt at the last checkpoint, and says where to send blocks.
	Acquire Method[AcquireRequest, Route] = 17
	// Checkpoint makes an attempt's records durable up to a point.
	Checkpoint Method[CheckpointRequest, None] = 18
	// PauseLoad leaves a job so that its next client adds new input.
	PauseLoad Method[JobRef, None] = 19
	// EndLoad runs the application phase.
	EndLoad Method[JobRef, ledger.Totals] = 20
	// ForgetLoad ends a job whose totals have been reported.
	ForgetLoad Method[ledger.JobID, None] = 21
)

// SessionID is chosen at random by the client, and outlives connections and coordinators.
type SessionID string

// LogonRequest has no user when it comes from the cluster's owner.
type LogonRequest struct {
	Session  SessionID `msgpack:"session"`
	User     string    `msgpack:"user"`
	Password string    `msgpack:"password"`
	// Database is the default database of a session that is being resumed.
	Database string `msgpack:"database"`
	ANSIDate bool   `msgpack:"ansi_date"`
}

// LogonReply describes the session and its cluster.
type LogonReply struct {
	Database     string   `msgpack:"database"`
	AMPs         int      `msgpack:"amps"`
	CenturyBreak int      `msgpack:"century_break"`
	Notices      []string `msgpack:"notices"`
	// Coordinators holds the addresses that they advertise. A client that dialled none of them came
	// through a forwarded port, and has its AMP sessions relayed there.
	Coordinators []string `msgpack:"coordinators"`
}

// OfflineRequest names an AMP.
type OfflineRequest struct {
	AMP     string `msgpack:"amp"`
	Offline bool   `msgpack:"offline"`
}

// Request is SQL text. Sent again with the same Sequence, it returns its outcome and does not run twice.
type Request struct {
	Sequence uint64 `msgpack:"sequence"`
	SQL      string `msgpack:"sql"`
	// Data is a row.Batch. The request runs once for each row, which has the fields of its USING.
	Data Bin `msgpack:"data,omitempty"`
	// InTransaction is what the last outcome said, so that a transaction lost with its connection is noticed.
	InTransaction bool `msgpack:"in_transaction"`
}

// ResultPart is one of: a query's columns, a row.Batch of its rows, or the outcome that ends every answer.
type ResultPart struct {
	Columns []Column `msgpack:"columns,omitempty"`
	Rows    Bin      `msgpack:"rows,omitempty"`
	Outcome *Outcome `msgpack:"outcome,omitempty"`
}

// Column is one column of a query's result.
type Column struct {
	Name string `msgpack:"name"`
	// Title heads it in a report.
	Title string     `msgpack:"title"`
	Type  types.Type `msgpack:"type"`
}

// Outcome is what a request did. It is stored in Raft.
type Outcome struct {
	Activities []Activity `msgpack:"activities,omitempty"`
	// Database and ANSIDate are set when the session's have changed.
	Database string   `msgpack:"database,omitempty"`
	ANSIDate *bool    `msgpack:"ansi_date,omitempty"`
	Notices  []string `msgpack:"notices,omitempty"`
	// InTransaction is set between BT and ET.
	InTransaction bool `msgpack:"in_transaction,omitempty"`
}

// Activity is what one statement did. Those of a macro each have their own.
type Activity struct {
	// Kind is the statement's first words, such as INSERT or CREATE TABLE.
	Kind string `msgpack:"kind"`
	// Count is the rows returned or changed, and Columns is how many a returned row has.
	Count   int64 `msgpack:"count,omitempty"`
	Columns int   `msgpack:"columns,omitempty"`
}

// RejectsPart is first the names of the job's inputs, then batches of rows of ledger.RejectColumns.
type RejectsPart struct {
	Sources []string `msgpack:"sources,omitempty"`
	Rows    Bin      `msgpack:"rows,omitempty"`
}

// TableCheck is what Verify found in one table.
type TableCheck struct {
	Table    catalog.Name `msgpack:"table"`
	Rows     int64        `msgpack:"rows"`
	Problems []string     `msgpack:"problems"`
	// Notes name the copies that could not be compared.
	Notes []string `msgpack:"notes"`
}

// ClusterStatus is the coordinator's view of the cluster.
type ClusterStatus struct {
	Nodes []NodeStatus `msgpack:"nodes" json:"nodes"`
	Jobs  []JobStatus  `msgpack:"jobs" json:"jobs"`
	// Quorum is set when a leader answered. Without one, Jobs may be out of date.
	Quorum bool `msgpack:"quorum" json:"quorum"`
	// Damaged lists the tables that have lost rows.
	Damaged []string `msgpack:"damaged" json:"damaged,omitempty"`
	// IdleSeconds is how long the cluster has had no session.
	IdleSeconds float64 `msgpack:"idle_seconds" json:"-"`
}

// Role is what a node does.
type Role string

// The roles.
const (
	RoleCoordinator Role = "coordinator"
	RoleAMP         Role = "amp"
)

// NodeState is whether a node serves.
type NodeState string

// The states of a node.
const (
	Up         NodeState = "up"
	Down       NodeState = "down"
	Offline    NodeState = "offline"
	Recovering NodeState = "recovering"
)

// NodeStatus is one node of a ClusterStatus.
type NodeStatus struct {
	Name    string    `msgpack:"name" json:"name"`
	Role    Role      `msgpack:"role" json:"role"`
	State   NodeState `msgpack:"state" json:"state"`
	Leader  bool      `msgpack:"leader" json:"leader,omitempty"`
	PID     int       `msgpack:"pid" json:"pid"`
	Address string    `msgpack:"address" json:"address,omitempty"`
	// Behind counts the tables that an AMP has yet to catch up on.
	Behind int `msgpack:"behind" json:"tables_behind,omitempty"`
	// Awaits is set when it can catch up no further, and names the absent AMPs that have those rows.
	Awaits []string `msgpack:"awaits" json:"awaits,omitempty"`
	// Problem says why a node that answers is kept out of the cluster.
	Problem string `msgpack:"problem" json:"problem,omitempty"`
}

// JobStatus is one unfinished job of a ClusterStatus.
type JobStatus struct {
	Job               ledger.JobID `msgpack:"job" json:"-"`
	Table             string       `msgpack:"table" json:"table"`
	Utility           string       `msgpack:"utility" json:"utility"`
	Phase             ledger.Phase `msgpack:"phase" json:"phase"`
	CheckpointRecords int64        `msgpack:"checkpoint_records" json:"checkpoint_records"`
	// AMPs has an entry for each AMP.
	AMPs []JobShare `msgpack:"amps" json:"amps"`
}

// JobShare is one AMP's part in a job.
type JobShare struct {
	// Spooled counts the rows that it holds, and Applied those that application has been through.
	Spooled int64 `msgpack:"spooled" json:"spooled_rows"`
	Applied int64 `msgpack:"applied" json:"applied_rows"`
}

// BeginLoadRequest names a job's tables.
type BeginLoadRequest struct {
	Table      catalog.Name `msgpack:"table"`
	Errors     catalog.Name `msgpack:"errors"`
	Violations catalog.Name `msgpack:"violations"`
	// KeepEmpty keeps empty error tables at the end.
	KeepEmpty bool `msgpack:"keep_empty"`
}

// JobRef names a job as its client knows it.
type JobRef struct {
	ID ledger.JobID `msgpack:"id"`
	// Losses counts the times that it lost its spool. If there has been another, the answer is dberr.SpoolLost.
	Losses int `msgpack:"losses"`
}

// LoadState is a job as its new client finds it.
type LoadState struct {
	Job   JobRef        `msgpack:"job"`
	Table catalog.Table `msgpack:"table"`
	// Inherited is set when another session began the job.
	Inherited bool            `msgpack:"inherited"`
	Phase     ledger.Phase    `msgpack:"phase"`
	Progress  ledger.Progress `msgpack:"progress"`
	// Staged counts the sources that were in the job when it was last paused on purpose.
	Staged  int      `msgpack:"staged"`
	Notices []string `msgpack:"notices"`
}

// AcquireRequest says how records become rows.
type AcquireRequest struct {
	Job    JobRef        `msgpack:"job"`
	Insert string        `msgpack:"insert"`
	Layout record.Layout `msgpack:"layout"`
	// Source is the input's index in the job. Start is recorded for it if it has sent nothing yet.
	Source int           `msgpack:"source"`
	Start  ledger.Source `msgpack:"start"`
}

// Route is an open attempt.
type Route struct {
	Attempt ledger.Attempt `msgpack:"attempt"`
	// AMPs lists those that are up.
	AMPs     []Door          `msgpack:"amps"`
	Progress ledger.Progress `msgpack:"progress"`
}

// Door is where a session reaches an AMP.
type Door struct {
	Name    string `msgpack:"name"`
	Address string `msgpack:"address"`
}

// CheckpointRequest is sent once every block up to Progress has been acknowledged.
type CheckpointRequest struct {
	Job      JobRef          `msgpack:"job"`
	Attempt  ledger.Attempt  `msgpack:"attempt"`
	Progress ledger.Progress `msgpack:"progress"`
	// Show, when set, lets users read the errors up to that later position while the job is paused.
	Show ledger.Position `msgpack:"show"`
}
