package ddl

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"time"

	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/syntax"
)

// Found adds the databases that every cluster has.
func Found(d *state.Draft) {
	about := catalog.About{Creator: dictionary.DBC, UnixCreated: time.Now().Unix()}
	d.PutDatabase(catalog.Database{Name: dictionary.DBC, Perm: catalog.Unlimited, User: &catalog.User{}, About: about})
	d.PutDatabase(catalog.Database{Name: dictionary.SysAdmin, Owner: dictionary.DBC, Perm: catalog.Unlimited, User: &catalog.User{}, About: about})
}

// HashPassword returns what is stored of a password.
func HashPassword(password string, salt []byte) ([]byte, error) {
	return pbkdf2.Key(sha256.New, password, salt, 50_000, sha256.Size)
}

// Ensure finds a database or a user, or makes it on the spot. Whether it will be used as the one or the
// other cannot be known, so it is both.
func (s Site) Ensure(d *state.Draft, kind catalog.Kind, name string) (*catalog.Database, error) {
	if d.Database(name) == nil {
		if s.Strict {
			return nil, dictionary.NoSuchDatabase(name)
		}
		d.PutDatabase(catalog.Database{
			Name: name, Owner: dictionary.DBC, Perm: catalog.Unlimited, Fallback: s.Fallback, User: &catalog.User{},
			About: catalog.About{Creator: dictionary.DBC, UnixCreated: time.Now().Unix()},
		})
		d.Notify("%s %s did not exist, so it has been made.", string(kind[:1])+kind.Noun()[1:], name)
	}
	return d.Database(name), nil
}

// optionsOf returns the function that gives a database some options, other than its space.
func optionsOf(o syntax.DatabaseOptions) (_ func(*catalog.Database), err error) {
	salt := []byte(rand.Text())
	var hash []byte
	if o.Password != nil {
		hash, err = HashPassword(*o.Password, salt)
	}
	return func(db *catalog.Database) {
		if o.Fallback != nil {
			db.Fallback = *o.Fallback
		}
		if db.User == nil {
			return
		}
		if db.User = new(*db.User); hash != nil {
			db.User.Salt, db.User.PasswordHash = salt, hash
		}
		if o.DefaultDatabase != nil {
			db.User.DefaultDatabase = *o.DefaultDatabase
		}
	}, err
}

func kindOf(db *catalog.Database) catalog.Kind {
	if db.User != nil {
		return catalog.UserKind
	}
	return catalog.DatabaseKind
}

func (c Context) createDatabase(stmt *syntax.CreateDatabase) (Change, error) {
	apply, err := optionsOf(stmt.DatabaseOptions)
	return Change{Kind: "CREATE " + string(stmt.Kind), Edit: func(d *state.Draft) error {
		create, _ := stmt.Kind.Rights()
		owner, err := c.Site.Ensure(d, catalog.DatabaseKind, cmp.Or(stmt.Owner, c.Session.User))
		if err != nil {
			return err
		} else if err := c.at(d).permit(create, catalog.Name{Database: owner.Name}); err != nil {
			return err
		} else if d.Database(stmt.Name) != nil {
			return dberr.New(dberr.DatabaseExists, "A user or database named '%s' already exists.", stmt.Name).
				WithWayOut("Drop it first with: DROP DATABASE %s;", stmt.Name)
		}
		db := catalog.Database{Name: stmt.Name, Owner: owner.Name, Perm: *stmt.Perm, Fallback: c.Site.Fallback, About: c.about()}
		if stmt.Kind == catalog.UserKind {
			db.User = &catalog.User{}
		}
		apply(&db)
		d.PutDatabase(db)
		const ofOwners = catalog.CreateDatabase | catalog.DropDatabase | catalog.CreateUser | catalog.DropUser
		d.PutGrant(catalog.Grant{To: db.Name, On: catalog.Name{Database: db.Name}, Rights: catalog.AllRights &^ ofOwners})
		c.grantCreator(d, catalog.Name{Database: db.Name})
		return takePerm(d, db.Owner, db.Perm)
	}}, err
}

// takePerm moves space from an owner to a database that it owns, or back.
func takePerm(d *state.Draft, ownerName string, bytes int64) error {
	owner := *d.Database(ownerName)
	if owner.Perm == catalog.Unlimited {
		return nil
	}
	if bytes > owner.Perm {
		return dberr.New(dberr.PermInvalid, "The request to assign new PERMANENT space is invalid: %s has only %d bytes.", owner.Name, owner.Perm).
			WithWayOut("Give it more with MODIFY DATABASE %s AS PERM = n;", owner.Name)
	}
	owner.Perm -= bytes
	d.PutDatabase(owner)
	return nil
}

// alterable returns a copy of a database that the user may change or drop.
func (c Context) alterable(name string) (catalog.Database, error) {
	db := c.Database(name)
	switch {
	case db == nil:
		return catalog.Database{}, dictionary.NoSuchDatabase(name)
	case db.Name == dictionary.DBC || db.Name == dictionary.SysAdmin:
		return *db, dberr.New(dberr.NoDatabaseAccess, "%s belongs to the system, and cannot be changed.", db.Name)
	}
	_, drop := kindOf(db).Rights()
	return *db, c.permit(drop, catalog.Name{Database: db.Name})
}

func (c Context) modifyDatabase(stmt *syntax.ModifyDatabase) (Change, error) {
	apply, err := optionsOf(stmt.DatabaseOptions)
	return Change{Kind: "MODIFY " + string(stmt.Kind), Edit: func(d *state.Draft) error {
		if _, err := c.Site.Ensure(d, stmt.Kind, stmt.Name); err != nil {
			return err
		}
		db, err := c.at(d).alterable(stmt.Name)
		if own := stmt.Perm == nil && db.Name == c.Session.User && db.Name != dictionary.DBC; err != nil && !own {
			return err
		} else if stmt.Kind == catalog.UserKind && db.User == nil {
			return dberr.New(dberr.NoSuchDatabase, "'%s' is a database, not a user.", db.Name)
		}
		if stmt.Password != nil && db.User.PasswordHash == nil { // with a password, its rights are only those granted
			d.PutGrant(catalog.Grant{To: db.Name, On: catalog.Name{Database: db.Name}, Rights: catalog.AllRights})
		}
		old := db.Perm
		if apply(&db); stmt.Perm != nil {
			db.Perm = *stmt.Perm
		}
		db.About.UnixAltered = c.Call.Session.Now.Unix()
		d.PutDatabase(db)
		return takePerm(d, db.Owner, max(db.Perm, 0)-max(old, 0))
	}}, err
}

func (c Context) dropDatabase(d *state.Draft, name string) error {
	c = c.at(d)
	db, err := c.alterable(name)
	if err != nil {
		return err
	}
	notEmpty := dberr.New(dberr.DatabaseNotEmpty, "Cannot drop %s, which still has tables, other objects, databases or users.", db.Name)
	if len(c.Entries(db.Name)) > 0 {
		return notEmpty.WithWayOut("Drop them first, with: DELETE DATABASE %s;", db.Name)
	}
	for _, child := range d.Databases {
		if child.Owner == db.Name {
			return notEmpty.WithWayOut("Drop them first, such as: DROP DATABASE %s;", child.Name)
		}
	}
	d.DropDatabase(db.Name)
	return takePerm(d, db.Owner, -max(db.Perm, 0))
}

func (c Context) deleteDatabase(name string) (Change, error) {
	change := Change{Kind: "DELETE DATABASE"}
	if c.Database(name) == nil && !c.Site.Strict { // until it is made, it looks empty
		change.Edit = inTurn()
		return change, nil
	}
	db, err := c.alterable(name)
	inside := func(name catalog.Name) bool { return catalog.SameName(name.Database, db.Name) }
	entries := c.Entries(db.Name)
	for _, e := range entries {
		outside := e.Object != nil && e.Object.On.Table != "" && !inside(e.Object.On)
		if e.Table != nil {
			change.Locks = append(change.Locks, e.Table)
			outside = slices.ContainsFunc(c.Children(e.Table), func(t *catalog.Table) bool { return !inside(t.Name) }) ||
				slices.ContainsFunc(c.Dependents(e.Table), func(o *catalog.Object) bool { return !inside(o.Name) })
		}
		if outside && err == nil {
			err = dberr.New(dberr.HasDependents, "A foreign key, a trigger or a join index ties %s to another database.", dictionary.NameOf(e)).WithWayOut("Drop that first.")
		}
	}
	change.Edit = func(d *state.Draft) error {
		for _, e := range c.at(d).Entries(db.Name) {
			if e.Object != nil {
				d.DropObject(e.Object.Name)
			} else if err := DropTable(d, e.Table); err != nil {
				return err
			}
		}
		return nil
	}
	return change, err
}

func (c Context) give(d *state.Draft, stmt *syntax.Give) error {
	c = c.at(d)
	db, err := c.alterable(stmt.Name)
	if err != nil {
		return err
	}
	create, _ := kindOf(&db).Rights()
	owner := d.Database(stmt.To)
	switch {
	case owner == nil:
		return dictionary.NoSuchDatabase(stmt.To)
	case c.Owns(db.Name, owner.Name):
		return dberr.New(dberr.NoDatabaseAccess, "%s cannot be given to itself, or to a database that it owns.", db.Name)
	}
	db.Owner = owner.Name
	d.PutDatabase(db)
	return c.permit(create, catalog.Name{Database: owner.Name})
}
