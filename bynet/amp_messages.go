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

	// Stage makes a transaction's writes durable, and Resolve publishes or discards them.
	Stage   Method[Txn, None]     = 38
	Resolve Method[Verdict, None] = 39
	// Release frees the space of dropped tables and ended jobs.
	Release Method[ReleaseStep, None] = 40

	CheckCopy Method[CopyStep, CopyCheck] = 42
	// Measure gives the size of an AMP's copies of some tables.
	Measure Method[MeasureStep, []Size] = 43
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

// MeasureStep names tables.
type MeasureStep struct {
	Epoch  Epoch             `msgpack:"epoch"`
	Tables []catalog.TableID `msgpack:"tables"`
}

// Size is that of one copy of a slice. Its bytes count index entries too.
type Size struct {
	Table catalog.TableID `msgpack:"table"`
	Copy  catalog.Copy    `msgpack:"copy"`
	Rows  int64           `msgpack:"rows"`
	Bytes int64           `msgpack:"bytes"`
}

// CopyStep names an AMP's copy of a slice.
type CopyStep struct {
	Epoch Epoch          `msgpack:"epoch"`
	Table *catalog.Table `msgpack:"table"`
	Slice int            `msgpack:"slice"`
	// Partition is the expression that numbers a row's partition, for CheckCopy.
	Partition Packed `msgpack:"partition"`
}

// CopyCheck is what an AMP found in its copy of a slice.
type CopyCheck struct {
	Rows int64 `msgpack:"rows"`
	// Sum is a hash of the rows and their ids.
	Sum      uint64   `msgpack:"sum"`
	Problems []string `msgpack:"problems"`
	// Corrupt is set if some of its bytes fail their checksum.
	Corrupt bool `msgpack:"corrupt"`
	// Indexes has, by number, a hash of the entries that its rows call for, less one of those that it holds.
	// Over all the slices they add up to 0.
	Indexes map[int]uint64 `msgpack:"indexes"`
}

// CatchUpStep names a stale copy, and the AMP that has a current one.
type CatchUpStep struct {
	Txn   Txn            `msgpack:"txn"`
	Table *catalog.Table `msgpack:"table"`
	Slice int            `msgpack:"slice"`
	From  int            `msgpack:"from"`
}
