package bynet

import (
	"fmt"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
)

// What is asked of an AMP about its tables.
const (
	// Settle brings an AMP into an epoch. It serves nothing else until then.
	Settle Method[SettleRequest, None] = 32
	// Report is answered in any epoch.
	Report Method[None, map[ledger.JobID]JobShare] = 33

	// InsertRows, DeleteRows and UpdateRows write where only their transaction sees it, and count the rows.
	InsertRows Method[InsertStep, int64] = 34
	DeleteRows Method[WriteStep, int64]  = 35
	UpdateRows Method[WriteStep, int64]  = 36
	// MirrorWrites goes from the AMP that worked out some writes to the one with the other copy.
	MirrorWrites Method[Mirrored, None] = 37
	// Stage makes a transaction's writes durable, and Resolve publishes or discards them.
	Stage   Method[Txn, None]     = 38
	Resolve Method[Verdict, None] = 39
	// Release frees the space of dropped tables and ended jobs.
	Release Method[ReleaseStep, None] = 40

	// Scan runs a query's step. The first part is empty: it says that the AMP has fixed which rows it reads.
	Scan      Stream[ScanStep, Bin]       = 41
	CheckCopy Method[CopyStep, CopyCheck] = 42
	CountRows Method[CopyStep, int64]     = 43
	// StageCopy stages another AMP's copy of a slice in place of this one's, and counts the rows.
	StageCopy Method[CatchUpStep, int64] = 44
	// ReadCopy streams a copy's rows, with their ids.
	ReadCopy Stream[CopyStep, Bin] = 45
)

// Epoch rises with each new leader, each change in an AMP's state and each step whose outcome is in doubt.
type Epoch uint64

// Txn names one change to the tables. It can be committed only in its own epoch.
type Txn struct {
	Epoch  Epoch  `msgpack:"epoch"`
	Serial uint64 `msgpack:"serial"`
}

func (t Txn) String() string { return fmt.Sprintf("%d-%d", t.Epoch, t.Serial) }

// Packed is a parsing engine's plan, encoded: the BYNET does not know its type.
type Packed []byte

// Pack encodes a plan.
func Pack(plan any) (Packed, error) { return msgpack.Marshal(plan) }

// Unpack decodes a plan.
func Unpack[Plan any](p Packed) (plan Plan, err error) {
	err = msgpack.Unmarshal(p, &plan)
	return plan, err
}

// SettleRequest is all that an AMP needs to know of the replicated state.
type SettleRequest struct {
	Cluster string `msgpack:"cluster"`
	Epoch   Epoch  `msgpack:"epoch"`
	// Boot is the run of the AMP's process that the leader means.
	Boot int64 `msgpack:"boot"`
	// AMPs holds every AMP's address.
	AMPs []string `msgpack:"amps"`
	// Committed lists the staged changes to publish. The others are discarded.
	Committed []Txn `msgpack:"committed"`
	// Tables and Jobs are those that exist. What is left of any other is deleted.
	Tables []catalog.TableID `msgpack:"tables"`
	Jobs   []ledger.JobID    `msgpack:"jobs"`
}

// Quota is an AMP's share of a database's PERM, and the tables that count against it.
type Quota struct {
	Database string `msgpack:"database"`
	// Bytes may be catalog.Unlimited.
	Bytes  int64             `msgpack:"bytes"`
	Tables []catalog.TableID `msgpack:"tables"`
}

// Target is the slice that a write falls on.
type Target struct {
	Txn   Txn            `msgpack:"txn"`
	Table *catalog.Table `msgpack:"table"`
	Slice int            `msgpack:"slice"`
	// Mirror is the AMP that is sent the resulting writes, if there is one.
	Mirror *int  `msgpack:"mirror"`
	Quota  Quota `msgpack:"quota"`
}

// InsertStep adds a row.Batch, in the order of row hash.
type InsertStep struct {
	Target Target `msgpack:"target"`
	Rows   Bin    `msgpack:"rows"`
	// SkipDuplicates passes over a row that a SET table already has, as INSERT … SELECT does.
	SkipDuplicates bool `msgpack:"skip_duplicates"`
}

// WriteStep carries a plan.Delete or a plan.Update.
type WriteStep struct {
	Target Target `msgpack:"target"`
	Plan   Packed `msgpack:"plan"`
}

// Mirrored is a journal of writes.
type Mirrored struct {
	Target  Target `msgpack:"target"`
	Journal Bin    `msgpack:"journal"`
}

// Verdict is the leader's decision on a transaction.
type Verdict struct {
	Txn    Txn  `msgpack:"txn"`
	Commit bool `msgpack:"commit"`
}

// ReleaseStep names what no longer exists.
type ReleaseStep struct {
	Epoch  Epoch             `msgpack:"epoch"`
	Tables []catalog.TableID `msgpack:"tables"`
	Jobs   []ledger.JobID    `msgpack:"jobs"`
}

// ScanStep carries a query's step, and says which rows feed it. It sees its transaction's writes.
type ScanStep struct {
	Txn   Txn             `msgpack:"txn"`
	Step  Packed          `msgpack:"step"`
	Table catalog.TableID `msgpack:"table"`
	Slice int             `msgpack:"slice"`
	// Hash narrows the scan to one row hash.
	Hash *catalog.RowHash `msgpack:"hash"`
	// Spool replaces Table when the rows are still in an unfinished job's spool.
	Spool *SpoolRange `msgpack:"spool"`
}

// CopyStep names an AMP's copy of a slice.
type CopyStep struct {
	Epoch Epoch          `msgpack:"epoch"`
	Table *catalog.Table `msgpack:"table"`
	Slice int            `msgpack:"slice"`
}

// CopyCheck is what an AMP found in its copy of a slice.
type CopyCheck struct {
	Rows int64 `msgpack:"rows"`
	// Sum is a hash of the rows and their ids.
	Sum      uint64   `msgpack:"sum"`
	Problems []string `msgpack:"problems"`
	// Corrupt is set if some of its bytes fail their checksum.
	Corrupt bool `msgpack:"corrupt"`
}

// CatchUpStep names a stale copy, and the AMP that has a current one.
type CatchUpStep struct {
	Txn   Txn            `msgpack:"txn"`
	Table *catalog.Table `msgpack:"table"`
	Slice int            `msgpack:"slice"`
	From  int            `msgpack:"from"`
}
