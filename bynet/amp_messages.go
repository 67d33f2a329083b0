package bynet

import (
	"fmt"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
)

// What is asked of an AMP.
const (
	// Settle brings an AMP into an epoch. It serves nothing else until then.
	Settle Method[SettleRequest, None] = 32
	// Report is answered in any epoch.
	Report Method[None, AMPReport] = 33

	// StageInsert and StageDelete make a change durable but invisible, and count its rows.
	StageInsert Method[InsertStep, int64] = 34
	StageDelete Method[DeleteStep, int64] = 35
	// StageLoad is the application phase.
	StageLoad Method[ApplyStep, ledger.Totals] = 36
	// Resolve publishes or discards a staged change.
	Resolve Method[Verdict, None] = 37
	// Release frees the space of dropped tables and ended jobs.
	Release Method[ReleaseStep, None] = 38
	// Scan runs a query's step. The first part is empty: it says that the AMP has fixed which rows it reads.
	Scan Stream[ScanStep, Bin] = 39
	// CheckTable is one AMP's part of Verify.
	CheckTable Method[TableStep, TableCheck] = 40
	CountRows  Method[TableStep, int64]      = 41

	// OpenSpool begins an attempt, and ends the job's earlier ones.
	OpenSpool Method[SpoolStep, None] = 48
	// SendBlocks goes from a client's session to any AMP. It is answered once every row is with its owner.
	SendBlocks Method[Blocks, Receipt] = 49
	// ForwardRows goes from the AMP that converted some rows to the one that owns them.
	ForwardRows Method[Forwarded, None] = 50
	// SealSpool syncs an attempt's spool.
	SealSpool Method[SealStep, ledger.Segment] = 51
)

// AMPName returns the name of the AMP with the given number.
func AMPName(amp int) string { return fmt.Sprintf("amp%d", amp) }

// Epoch rises with each new leader, each AMP boot and each step whose outcome is in doubt.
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

// AMPReport shows that an AMP is alive, and what it is doing.
type AMPReport struct {
	Boot int64                     `msgpack:"boot"`
	Jobs map[ledger.JobID]JobShare `msgpack:"jobs"`
}

// Quota is an AMP's share of a database's PERM, and the tables that count against it.
type Quota struct {
	Database string `msgpack:"database"`
	// Bytes may be catalog.Unlimited.
	Bytes  int64             `msgpack:"bytes"`
	Tables []catalog.TableID `msgpack:"tables"`
}

// InsertStep adds one row.
type InsertStep struct {
	Txn   Txn            `msgpack:"txn"`
	Table *catalog.Table `msgpack:"table"`
	Row   []byte         `msgpack:"row"`
	Quota Quota          `msgpack:"quota"`
}

// DeleteStep carries a plan.Delete.
type DeleteStep struct {
	Txn  Txn    `msgpack:"txn"`
	Plan Packed `msgpack:"plan"`
}

// ApplyStep turns a job's spool into the rows of its four tables.
type ApplyStep struct {
	Txn        Txn              `msgpack:"txn"`
	Job        ledger.JobID     `msgpack:"job"`
	Segments   []ledger.Segment `msgpack:"segments"`
	Table      *catalog.Table   `msgpack:"table"`
	Errors     catalog.TableID  `msgpack:"errors"`
	Violations catalog.TableID  `msgpack:"violations"`
	Rejects    catalog.TableID  `msgpack:"rejects"`
	Quota      Quota            `msgpack:"quota"`
}

// Verdict is the leader's decision on a staged change.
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

// ScanStep carries a query's step, and says which rows feed it.
type ScanStep struct {
	Epoch Epoch           `msgpack:"epoch"`
	Step  Packed          `msgpack:"step"`
	Table catalog.TableID `msgpack:"table"`
	// Hash narrows the scan to one row hash.
	Hash *catalog.RowHash `msgpack:"hash"`
	// Spool replaces Table when the rows are still in an unfinished job's spool.
	Spool *SpoolRange `msgpack:"spool"`
}

// SpoolRange is an unfinished job's first error table, or its rejects.
type SpoolRange struct {
	Job      ledger.JobID     `msgpack:"job"`
	Segments []ledger.Segment `msgpack:"segments"`
	Rejects  bool             `msgpack:"rejects"`
}

// TableStep names a table.
type TableStep struct {
	Epoch Epoch          `msgpack:"epoch"`
	Table *catalog.Table `msgpack:"table"`
}

// SpoolStep carries a plan.Load.
type SpoolStep struct {
	Epoch   Epoch          `msgpack:"epoch"`
	Job     ledger.JobID   `msgpack:"job"`
	Attempt ledger.Attempt `msgpack:"attempt"`
	Plan    Packed         `msgpack:"plan"`
	// Segments are the job's checkpointed ones. Its other spool files are deleted.
	Segments []ledger.Segment `msgpack:"segments"`
	Quota    Quota            `msgpack:"quota"`
}

// Blocks is a run of consecutive records, in blocks of at most record.BlockSize bytes.
type Blocks struct {
	Attempt ledger.Attempt  `msgpack:"attempt"`
	First   ledger.Position `msgpack:"first"`
	Blocks  []Bin           `msgpack:"blocks"`
	// SkipMalformed goes on past a malformed record. Otherwise the first one ends the call.
	SkipMalformed bool `msgpack:"skip_malformed"`
	// ListMalformed asks for each skipped record.
	ListMalformed bool `msgpack:"list_malformed"`
}

// Receipt says what became of the records of one Blocks.
type Receipt struct {
	Tally     ledger.Tally    `msgpack:"tally"`
	Malformed []ledger.Reject `msgpack:"malformed"`
	// Untranslatable is the first record that was rejected for its character set.
	Untranslatable *ledger.Reject `msgpack:"untranslatable"`
}

// Forwarded is the spool entries that one Blocks yielded for one AMP.
type Forwarded struct {
	Attempt ledger.Attempt  `msgpack:"attempt"`
	First   ledger.Position `msgpack:"first"`
	Entries Bin             `msgpack:"entries"`
}

// SealStep asks for the segment that covers an attempt's records up to a position.
type SealStep struct {
	Attempt ledger.Attempt  `msgpack:"attempt"`
	Through ledger.Position `msgpack:"through"`
}
