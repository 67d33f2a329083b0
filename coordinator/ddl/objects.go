package ddl

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

func (c Context) createObject(kind catalog.Kind, head syntax.Stored) (change Change, err error) {
	o := catalog.Object{Name: head.Name.In(c.Call.Database), Kind: kind, Text: head.Text, Database: c.Call.Database, About: c.about()}
	create, drop := kind.Rights()
	replaces := func(s *state.State) bool {
		return head.Replace && s.Object(o.Name) != nil && s.Object(o.Name).Kind == kind
	}
	if replaces(c.State) {
		err = c.permit(drop, o.Name)
	} else {
		err = c.permit(create, catalog.Name{Database: o.Name.Database})
	}
	if err == nil {
		change, err = c.check(&o)
	}
	if change.Kind = "CREATE " + string(kind); replaces(c.State) {
		change.Kind = "REPLACE " + string(kind)
	}
	change.Edit = inTurn(change.Edit, func(d *state.Draft) (err error) {
		made := o
		if made.Serial = d.NewID(); replaces(d.State) {
			made.Name = d.Object(o.Name).Name
		} else if made.Name, err = c.Site.place(d, o.Name); err == nil {
			c.grantCreator(d, made.Name)
		}
		d.PutObject(made)
		return err
	})
	return change, err
}

// check binds an object that is being made, and fills in what that tells of it.
func (c Context) check(o *catalog.Object) (change Change, err error) {
	change.Edit = inTurn()
	switch stmt := c.Call.Statement.(type) {
	case *syntax.CreateView:
		o.Columns, err = plan.ViewColumns(c.Call, o, unchecked{c.Catalog})
		return change, err
	case *syntax.CreateMacro:
		o.Columns, err = plan.CheckMacro(c.Call, stmt, unchecked{c.Catalog})
		return change, err
	}
	t, err := plan.Subject(c.Call, c.Catalog)
	if err != nil {
		return change, err
	}
	o.On = t.Name
	if stmt, ok := c.Call.Statement.(*syntax.CreateTrigger); ok {
		o.Disabled, change.Program = stmt.Disabled, locking(t)
		return change, cmp.Or(c.permit(catalog.CreateTrigger, t.Name), plan.CheckTrigger(c.Call, o, t, unchecked{c.Catalog}))
	} else if err := c.permit(catalog.IndexRight|catalog.DropTable, t.Name); err != nil {
		return change, err
	}
	return c.alterTable("", t)
}

// unchecked is for binding what will not be run. Its rights are checked whenever it is.
type unchecked struct{ plan.Catalog }

func (unchecked) Permit(string, catalog.Rights, catalog.Name) error { return nil }
func (unchecked) Numbered(*catalog.Table) (int64, error)            { return 0, nil }
func (unchecked) Size(*catalog.Table) float64                       { return 1 }

// locking returns a program that just waits for those who are writing a table.
func locking(t *catalog.Table) *plan.Program {
	return &plan.Program{Locks: []algebra.Lock{{Table: t, Severity: syntax.ForWrite}}}
}

// editObject changes a copy of an object.
func editObject(name catalog.Name, change func(*catalog.Object) error) edit {
	return func(d *state.Draft) error {
		if d.Object(name) == nil {
			return ErrChanged
		}
		o := *d.Object(name)
		err := change(&o)
		d.PutObject(o)
		return err
	}
}

func (c Context) alterTrigger(stmt *syntax.AlterTrigger) (Change, error) {
	e, err := c.Find(stmt.Name, c.Call.Database)
	triggers := []*catalog.Object{e.Object}
	if err == nil && e.Table != nil {
		triggers = slices.DeleteFunc(c.Dependents(e.Table), func(o *catalog.Object) bool { return o.Kind != catalog.TriggerKind })
	} else if _, err := c.FindKind(catalog.TriggerKind, stmt.Name, c.Call.Database); err != nil {
		return Change{}, err
	}
	change := Change{Kind: "ALTER TRIGGER", Edit: inTurn()}
	for _, o := range triggers {
		err, change.Program = cmp.Or(err, c.permit(catalog.DropTrigger, o.On)), locking(c.Table(o.On).Definition)
		change.Edit = inTurn(change.Edit, editObject(o.Name, func(o *catalog.Object) error {
			o.Disabled = stmt.Disabled
			return nil
		}))
	}
	return change, err
}

func (c Context) drop(stmt *syntax.Drop) (Change, error) {
	_, right := stmt.Kind.Rights()
	e, err := c.find(stmt.Kind, stmt.Name, right)
	if err != nil {
		return Change{}, err
	} else if e.Table != nil {
		return c.dropTable(stmt, e.Table)
	}
	o, change := e.Object, Change{Edit: inTurn()}
	switch o.Kind {
	case catalog.JoinIndexKind:
		change, err = c.alterTable("", c.Table(o.On).Definition)
	case catalog.TriggerKind:
		change.Locks = []*catalog.Table{c.Table(o.On).Definition}
	}
	change.Kind, change.Edit = "DROP "+string(o.Kind), inTurn(change.Edit, func(d *state.Draft) error {
		if d.Object(o.Name) == nil {
			return ErrChanged
		}
		d.DropObject(o.Name)
		return nil
	})
	return change, err
}

func (c Context) rename(stmt *syntax.Rename) (Change, error) {
	create, drop := stmt.Kind.Rights()
	e, err := c.find(stmt.Kind, stmt.From, drop)
	if err != nil {
		return Change{}, err
	}
	from, to := dictionary.NameOf(e), stmt.To.In(c.Call.Database)
	if !catalog.SameName(from.Database, to.Database) || e.Table != nil && e.Table.Lifetime != catalog.Permanent || stmt.Kind == catalog.JoinIndexKind {
		return Change{}, dberr.New(dberr.CannotAlter, "%s cannot be renamed to %s: an object stays in its database, and a temporary table or a join index keeps its name.", from, to)
	}
	to.Database = from.Database
	change := Change{Kind: "RENAME " + string(stmt.Kind), Edit: func(d *state.Draft) error {
		if d.Object(from) == nil {
			return ErrChanged
		}
		o := *d.Object(from)
		o.Name = to
		d.DropObject(from)
		d.PutObject(o)
		return nil
	}}
	if e.Table != nil {
		change, err = c.renameTable(e.Table, to)
	}
	change.Edit = inTurn(func(d *state.Draft) error {
		_, err := c.Site.place(d, to)
		for _, g := range d.Grants {
			if g.On.Key() == from.Key() {
				d.PutGrant(catalog.Grant{To: g.To, On: g.On, Inherited: g.Inherited})
				d.PutGrant(catalog.Grant{To: g.To, On: to, Inherited: g.Inherited, Rights: g.Rights, Grantable: g.Grantable})
			}
		}
		return err
	}, change.Edit)
	return change, cmp.Or(c.permit(create, catalog.Name{Database: to.Database}), err)
}

func (c Context) renameTable(old *catalog.Table, to catalog.Name) (Change, error) {
	follow := func(t *catalog.Table) error {
		if t.ID == old.ID {
			t.Name = to
		}
		for i, key := range t.ForeignKeys {
			if key.Parent.Key() == old.Name.Key() {
				t.ForeignKeys[i].Parent = to
			}
		}
		return nil
	}
	change, _ := c.amend("RENAME TABLE", old, follow)
	for _, child := range c.Children(old) {
		if next, _ := c.amend("", child, follow); child.ID != old.ID {
			change.Program.Locks, change.Edit = append(change.Program.Locks, next.Program.Locks...), inTurn(change.Edit, next.Edit)
		}
	}
	return change, c.checkNoDependents(old)
}

// maxComment is Teradata's limit, in characters.
const maxComment = 255

func (c Context) comment(stmt *syntax.Comment) (Change, error) {
	if utf8.RuneCountInString(*stmt.Text) > maxComment {
		return Change{}, dberr.New(dberr.LimitExceeded, "A comment has at most %d characters.", maxComment)
	} else if stmt.Name.Table == "" {
		return Change{Kind: "COMMENT", Edit: func(d *state.Draft) error {
			db, err := c.at(d).alterable(stmt.Name.Database)
			if db.About.Comment = *stmt.Text; err == nil {
				d.PutDatabase(db)
			}
			return err
		}}, nil
	}
	e, err := c.Find(stmt.Name, c.Call.Database)
	if err == nil {
		_, right := dictionary.KindOf(e).Rights()
		_, err = c.find(dictionary.KindOf(e), stmt.Name, right)
	}
	set := func(about *catalog.About, columns []catalog.Column) error {
		if stmt.Column == "" {
			about.Comment = *stmt.Text
		} else if i := (&catalog.Table{Columns: columns}).Find(stmt.Column); i >= 0 {
			columns[i].Comment = *stmt.Text
		} else {
			return dberr.New(dberr.NoSuchColumn, "Column %s not found in %s.", stmt.Column, stmt.Name)
		}
		return nil
	}
	if err != nil {
		return Change{}, err
	} else if e.Table != nil {
		return c.amend("COMMENT", c.definitionOf(e.Table), func(t *catalog.Table) error { return set(&t.About, t.Columns) })
	}
	return Change{Kind: "COMMENT", Edit: editObject(e.Object.Name, func(o *catalog.Object) error {
		o.Columns = slices.Clone(o.Columns)
		return set(&o.About, o.Columns)
	})}, nil
}
