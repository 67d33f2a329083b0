package bynet

import (
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
)

// What is asked of an AMP during a load.
const (
	// OpenSpool begins an attempt, and ends the job's earlier ones.
	OpenSpool Method[SpoolStep, None] = 48
	// SendBlocks goes from a client's session to any AMP. It is answered once every copy has its rows.
	SendBlocks Method[Blocks, Receipt] = 49
	// ForwardRows goes from the AMP that converted some rows to one that keeps them.
	ForwardRows Method[Forwarded, None] = 50
	// SealSpool syncs an attempt's spool of one slice.
	SealSpool Method[SealStep, ledger.Segment] = 51
	// StageLoad is the application phase. It gives the totals of each spool.
	StageLoad Method[ApplyStep, []ledger.Totals] = 52
)

// SpoolStep carries a plan.Load.
type SpoolStep struct {
	Epoch   Epoch          `msgpack:"epoch"`
	Job     ledger.JobID   `msgpack:"job"`
	Attempt ledger.Attempt `msgpack:"attempt"`
	Plan    Packed         `msgpack:"plan"`
	// Keepers lists, for each slice, the copies that take its rows. With none, they go to error table 1.
	Keepers [][]catalog.Copy `msgpack:"keepers"`
	// Spools are this AMP's checkpointed ones. The job's other files are deleted.
	Spools []ledger.Spool `msgpack:"spools"`
	Quota  Quota          `msgpack:"quota"`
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

// Forwarded is the spool entries that one Blocks yielded for one slice.
type Forwarded struct {
	Attempt ledger.Attempt  `msgpack:"attempt"`
	Slice   int             `msgpack:"slice"`
	First   ledger.Position `msgpack:"first"`
	Entries Bin             `msgpack:"entries"`
}

// SealStep asks for the segment that covers an attempt's records up to a position.
type SealStep struct {
	Attempt ledger.Attempt  `msgpack:"attempt"`
	Slice   int             `msgpack:"slice"`
	Through ledger.Position `msgpack:"through"`
}

// ApplyStep turns an AMP's spools into the rows of a job's four tables.
type ApplyStep struct {
	Txn    Txn            `msgpack:"txn"`
	Job    ledger.JobID   `msgpack:"job"`
	Spools []ledger.Spool `msgpack:"spools"`
	Table  *catalog.Table `msgpack:"table"`
	// Partition is the expression that numbers a row's partition.
	Partition  Packed          `msgpack:"partition"`
	Errors     catalog.TableID `msgpack:"errors"`
	Violations catalog.TableID `msgpack:"violations"`
	Rejects    catalog.TableID `msgpack:"rejects"`
	Quota      Quota           `msgpack:"quota"`
}

// SpoolRange is one slice of an unfinished job's first error table, or of its rejects.
type SpoolRange struct {
	Table   catalog.TableID `msgpack:"table"`
	Job     ledger.JobID    `msgpack:"job"`
	Spool   ledger.Spool    `msgpack:"spool"`
	Rejects bool            `msgpack:"rejects"`
}
