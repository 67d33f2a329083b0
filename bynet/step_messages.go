package bynet

import "ampsim/internal/catalog"

// What is asked of an AMP during a statement.
const (
	// RunStep runs a step on one slice. Its writes are seen only by its transaction.
	RunStep Method[Step, StepResult] = 34
	// ReturnRows runs a query's last step. The first part is empty: it says that the AMP has fixed which rows it reads.
	ReturnRows Stream[Step, Bin] = 41
	// ReadBucket goes from the AMP that needs a spool's rows to one that has them.
	ReadBucket Stream[Bucket, Bin]    = 35
	FreeSpools Method[FreeStep, None] = 36
	// MirrorWrites goes from the AMP that worked out some writes to the one with the other copy.
	MirrorWrites Method[Mirrored, None] = 37
)

// Work names the spools of one statement, and of those that it fires.
type Work uint64

// Target is the slice that a step runs on, and the table that it writes, if any.
type Target struct {
	Txn   Txn            `msgpack:"txn"`
	Slice int            `msgpack:"slice"`
	Table *catalog.Table `msgpack:"table"`
	// Mirror is the AMP that is sent the resulting writes, if there is one.
	Mirror *int  `msgpack:"mirror"`
	Quota  Quota `msgpack:"quota"`
}

// Step carries a step.Step.
type Step struct {
	Target Target `msgpack:"target"`
	Plan   Packed `msgpack:"plan"`
	Work   Work   `msgpack:"work"`
	// Spools lists, for each spool that it reads, the parts that have rows for the slice.
	Spools map[int][]Part `msgpack:"spools"`
	// Loads stand in for tables whose rows are still in an unfinished job's spool.
	Loads []SpoolRange `msgpack:"loads"`
}

// Part is one bucket of what a step left on one slice.
type Part struct {
	AMP    int `msgpack:"amp"`
	Slice  int `msgpack:"slice"`
	Bucket int `msgpack:"bucket"`
}

// StepResult is what a step did on a slice.
type StepResult struct {
	Rows int64 `msgpack:"rows"`
	// Buckets counts the rows in each bucket of its spool.
	Buckets []int64 `msgpack:"buckets"`
	Wrote   bool    `msgpack:"wrote"`
}

// Bucket asks for a part's rows.
type Bucket struct {
	Epoch Epoch `msgpack:"epoch"`
	Work  Work  `msgpack:"work"`
	Spool int   `msgpack:"spool"`
	Part  Part  `msgpack:"part"`
}

// FreeStep frees the spools from a number on.
type FreeStep struct {
	Epoch Epoch `msgpack:"epoch"`
	Work  Work  `msgpack:"work"`
	From  int   `msgpack:"from"`
}

// Mirrored is a journal of writes.
type Mirrored struct {
	Target  Target `msgpack:"target"`
	Journal Bin    `msgpack:"journal"`
}
