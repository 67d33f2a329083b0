// Package ddl works out what a definition does to the catalog. The coordinator takes its locks, runs its
// steps, and commits its edit with the transaction's verdict.
package ddl

import (
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// Site is the settings that definitions depend on.
type Site struct {
	// Strict refuses unknown users and databases, which are otherwise made on the spot.
	Strict bool
	// Fallback is the default of databases.
	Fallback bool
}

// Context is what a definition is made in.
type Context struct {
	dictionary.Dictionary
	Site    Site
	Call    plan.Call
	Catalog plan.Catalog
	// NewID reserves a table's id, for rows that are written before the table exists.
	NewID func() (catalog.TableID, error)
}

// Change is what a definition does.
type Change struct {
	// Kind is the statement's first words.
	Kind string
	// Locks are on tables that a load may hold. Program, unless nil, has locks of its own.
	Locks   []*catalog.Table
	Program *plan.Program
	// Edit runs once as a trial and again at the commit, so it checks whatever no lock holds still.
	Edit edit
}

type edit = func(*state.Draft) error

// Prepare checks a definition, and the user's right to make it.
func Prepare(c Context) (Change, error) {
	switch stmt := c.Call.Statement.(type) {
	case *syntax.CreateDatabase:
		return c.createDatabase(stmt)
	case *syntax.ModifyDatabase:
		return c.modifyDatabase(stmt)
	case *syntax.DropDatabase:
		return Change{Kind: "DROP DATABASE", Edit: func(d *state.Draft) error { return c.dropDatabase(d, stmt.Name) }}, nil
	case *syntax.DeleteDatabase:
		return c.deleteDatabase(stmt.Name)
	case *syntax.Give:
		return Change{Kind: "GIVE", Edit: func(d *state.Draft) error { return c.give(d, stmt) }}, nil
	case *syntax.Grant:
		return c.grant(stmt)
	case *syntax.CreateTable:
		return c.createTable(stmt)
	case *syntax.AlterTable:
		return c.alter("ALTER TABLE", stmt.Name, catalog.DropTable)
	case *syntax.CreateIndex:
		return c.alter("CREATE INDEX", stmt.Table, catalog.IndexRight|catalog.DropTable)
	case *syntax.DropIndex:
		return c.alter("DROP INDEX", stmt.Table, catalog.IndexRight|catalog.DropTable)
	case *syntax.Statistics:
		return c.statistics(stmt)
	case *syntax.CreateView:
		return c.createObject(catalog.ViewKind, stmt.Stored)
	case *syntax.CreateMacro:
		return c.createObject(catalog.MacroKind, stmt.Stored)
	case *syntax.CreateTrigger:
		return c.createObject(catalog.TriggerKind, stmt.Stored)
	case *syntax.CreateJoinIndex:
		return c.createObject(catalog.JoinIndexKind, stmt.Stored)
	case *syntax.AlterTrigger:
		return c.alterTrigger(stmt)
	case *syntax.Drop:
		return c.drop(stmt)
	case *syntax.Rename:
		return c.rename(stmt)
	case *syntax.Comment:
		return c.comment(stmt)
	}
	return Change{}, dberr.New(dberr.Internal, "A %T is no definition.", c.Call.Statement)
}

// at returns the context as of a draft.
func (c Context) at(d *state.Draft) Context {
	c.State = d.State
	return c
}

func (c Context) permit(anyOf catalog.Rights, on catalog.Name) error {
	return c.Permit(c.Call.Owner, anyOf, on)
}

// find looks up something that the statement changes.
func (c Context) find(kind catalog.Kind, name catalog.Name, anyOf catalog.Rights) (plan.Entry, error) {
	e, err := c.FindKind(kind, name, c.Call.Database)
	if err == nil {
		err = c.permit(anyOf, dictionary.NameOf(e))
	}
	return e, err
}

func (c Context) about() catalog.About {
	return catalog.About{Creator: c.Session.User, UnixCreated: c.Call.Session.Now.Unix()}
}

// ErrChanged has the client ask again, which plans the statement afresh.
var ErrChanged = dberr.New(dberr.Unavailable, "The table changed while the statement waited.")

// inTurn makes one edit of several.
func inTurn(edits ...edit) edit {
	return func(d *state.Draft) error {
		for _, next := range edits {
			if err := next(d); err != nil {
				return err
			}
		}
		return nil
	}
}
