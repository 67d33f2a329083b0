// Package state is what the coordinators replicate: the catalog, the hash map, jobs and verdicts.
//
// The leader works each change out and the log carries only its result, so old entries replay the
// same however the logic evolves. Nothing reachable from a State is ever modified.
package state

import (
	"cmp"
	"maps"
	"slices"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
)

// State is the replicated state, or a change to it, in which a nil value deletes its key.
type State struct {
	Cluster *Cluster `msgpack:"cluster,omitempty"`
	// Databases is keyed by catalog.Fold of the name, and Tables by Name.Key.
	Databases map[string]*catalog.Database `msgpack:"databases,omitempty"`
	Tables    map[string]*Table            `msgpack:"tables,omitempty"`
	// Objects is keyed as Tables is, and Grants by their Key.
	Objects    map[string]*catalog.Object     `msgpack:"objects,omitempty"`
	Grants     map[string]*catalog.Grant      `msgpack:"grants,omitempty"`
	Jobs       map[ledger.JobID]*Job          `msgpack:"jobs,omitempty"`
	Placements map[catalog.TableID]*Placement `msgpack:"placements,omitempty"`
	// Verdicts holds the committed changes that some AMP may not have published, keyed by their String.
	Verdicts map[string]*bynet.Txn        `msgpack:"verdicts,omitempty"`
	Outcomes map[bynet.SessionID]*Outcome `msgpack:"outcomes,omitempty"`
}

// Cluster is nil until the first leader founds it.
type Cluster struct {
	ID      string          `msgpack:"id"`
	Epoch   bynet.Epoch     `msgpack:"epoch"`
	HashMap catalog.HashMap `msgpack:"hash_map"`
	AMPs    []AMP           `msgpack:"amps"`
	// LastID is the last number given to a table, a job or an attempt.
	LastID uint64 `msgpack:"last_id"`
	// Definitions counts the DDL statements, so that a plan can be seen to be out of date.
	Definitions uint64 `msgpack:"definitions"`
}

// AMP is what the cluster remembers of one.
type AMP struct {
	// Disk names the folder that holds its rows.
	Disk    string `msgpack:"disk"`
	Offline bool   `msgpack:"offline,omitempty"`
}

// Table is a table's definition and its ties to loads.
type Table struct {
	Definition *catalog.Table `msgpack:"definition"`
	// Job is the last job that it was the target or an error table of. That job may have ended.
	Job ledger.JobID `msgpack:"job,omitempty"`
	// Unfilled marks an error table that nothing has written to, which a later job may replace.
	Unfilled bool     `msgpack:"unfilled,omitempty"`
	Rejects  *Rejects `msgpack:"rejects,omitempty"`
	// Numbered counts the numbers that its identity column has used.
	Numbered int64 `msgpack:"numbered,omitempty"`
}

// Rejects is the hidden table of the records that a table's last job rejected.
type Rejects struct {
	ID      catalog.TableID `msgpack:"id"`
	Sources []string        `msgpack:"sources"`
}

// Outcome is the answer to a session's last change, kept in case the client did not get it.
type Outcome struct {
	Sequence uint64        `msgpack:"sequence"`
	Answer   bynet.Outcome `msgpack:"answer"`
	// UnixTime lets the outcomes of clients that never logged off expire.
	UnixTime int64 `msgpack:"unix_time"`
}

// With returns the state after a change.
func (s *State) With(change *State) *State {
	next := &State{
		Cluster:    s.Cluster,
		Databases:  merge(s.Databases, change.Databases),
		Tables:     merge(s.Tables, change.Tables),
		Objects:    merge(s.Objects, change.Objects),
		Grants:     merge(s.Grants, change.Grants),
		Jobs:       merge(s.Jobs, change.Jobs),
		Placements: merge(s.Placements, change.Placements),
		Verdicts:   merge(s.Verdicts, change.Verdicts),
		Outcomes:   merge(s.Outcomes, change.Outcomes),
	}
	if change.Cluster != nil {
		next.Cluster = change.Cluster
	}
	return next
}

func merge[K comparable, V any](base, change map[K]*V) map[K]*V {
	if len(change) == 0 {
		return base
	}
	merged := make(map[K]*V, len(base)+len(change))
	maps.Copy(merged, base)
	for key, value := range change {
		if merged[key] = value; value == nil {
			delete(merged, key)
		}
	}
	return merged
}

// Epoch is 0 before the cluster is founded.
func (s *State) Epoch() bynet.Epoch {
	if s.Cluster == nil {
		return 0
	}
	return s.Cluster.Epoch
}

// Database returns nil when there is no such database.
func (s *State) Database(name string) *catalog.Database { return s.Databases[catalog.Fold(name)] }

// Table returns nil when there is no such table.
func (s *State) Table(name catalog.Name) *Table { return s.Tables[name.Key()] }

// Object returns nil when there is no such object.
func (s *State) Object(name catalog.Name) *catalog.Object { return s.Objects[name.Key()] }

// Find returns nil when the table has been dropped, even if another has taken its name.
func (s *State) Find(ref Ref) *Table {
	if t := s.Table(ref.Name); t != nil && t.Definition.ID == ref.ID {
		return t
	}
	return nil
}

// TablesIn lists the ids of a database's tables.
func (s *State) TablesIn(database string) (ids []catalog.TableID) {
	database = catalog.Fold(database)
	for _, t := range s.Tables {
		if catalog.Fold(t.Definition.Name.Database) == database && t.Definition.Name.Session == "" {
			ids = append(ids, t.Definition.ID)
		}
	}
	return ids
}

// TablesOf lists a session's temporary tables, oldest first.
func (s *State) TablesOf(session bynet.SessionID) []*Table {
	tables := slices.DeleteFunc(slices.Collect(maps.Values(s.Tables)), func(t *Table) bool { return t.Definition.Name.Session != string(session) })
	slices.SortFunc(tables, func(a, b *Table) int { return cmp.Compare(a.Definition.ID, b.Definition.ID) })
	return tables
}
