package coordinator

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
)

// The databases that every cluster has. DBC is the cluster's owner.
const (
	dbc      = "DBC"
	sysAdmin = "SYSADMIN"
)

func foundDatabases(d *state.Draft) {
	d.PutDatabase(catalog.Database{Name: dbc, Perm: catalog.Unlimited, User: &catalog.User{}})
	d.PutDatabase(catalog.Database{Name: sysAdmin, Owner: dbc, Perm: catalog.Unlimited, User: &catalog.User{}})
}

func hashPassword(password string, salt []byte) ([]byte, error) {
	return pbkdf2.Key(sha256.New, password, salt, 50_000, sha256.Size)
}

// admit checks a logon, whose sender has already shown that it holds the cluster's secret.
func (l *leader) admit(name, password string) (user *catalog.Database, notices []string, err error) {
	name = cmp.Or(name, dbc)
	if user = l.replica.State().Database(name); user == nil && !l.config.Site.Strict {
		err = l.update(func(d *state.Draft) error {
			if d.Database(name) == nil {
				d.PutDatabase(l.onTheSpot(name))
				notices = append(notices, fmt.Sprintf("User %s did not exist, so it has been made.", name))
			}
			user = d.Database(name)
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	refusal := dberr.New(dberr.BadLogon, "The UserId, Password or Account is invalid.")
	if user == nil || user.User == nil {
		return nil, nil, refusal.WithWayOut("There is no user %s: make it with CREATE USER.", name)
	}
	if stored := user.User.PasswordHash; stored != nil {
		hash, err := hashPassword(password, user.User.Salt)
		if err != nil || subtle.ConstantTimeCompare(hash, stored) == 0 {
			return nil, nil, refusal.WithWayOut("Give the password that CREATE USER %s gave.", name)
		}
	}
	return user, notices, nil
}

// onTheSpot is what a script finds when it assumes that something exists. Whether it will be used as
// a database or as a user cannot be known, so it is both.
func (l *leader) onTheSpot(name string) catalog.Database {
	return catalog.Database{Name: name, Owner: dbc, Perm: catalog.Unlimited, Fallback: l.config.Site.Fallback, User: &catalog.User{}}
}

func noSuchDatabase(name string) error {
	return dberr.New(dberr.NoSuchDatabase, "Database '%s' does not exist.", name).
		WithWayOut("Make it with: CREATE DATABASE %s AS PERM = 1e9;", name)
}

// ensureDatabase finds a database, or makes it on the spot.
func (l *leader) ensureDatabase(d *state.Draft, name string, notices *[]string) (*catalog.Database, error) {
	if d.Database(name) == nil {
		if l.config.Site.Strict {
			return nil, noSuchDatabase(name)
		}
		d.PutDatabase(l.onTheSpot(name))
		*notices = append(*notices, fmt.Sprintf("Database %s did not exist, so it has been made.", name))
	}
	return d.Database(name), nil
}

func (l *leader) createDatabase(d *state.Draft, p *plan.CreateDatabase, outcome *bynet.Outcome) error {
	db := p.Database
	owner, err := l.ensureDatabase(d, db.Owner, &outcome.Notices)
	if err != nil {
		return err
	}
	if d.Database(db.Name) != nil {
		return dberr.New(dberr.DatabaseExists, "A user or database named '%s' already exists.", db.Name).
			WithWayOut("Drop it first with: DROP DATABASE %s;", db.Name)
	}
	if db.User != nil {
		user := *db.User
		user.Salt = []byte(rand.Text())
		if user.PasswordHash, err = hashPassword(p.Password, user.Salt); err != nil {
			return err
		}
		db.User = &user
	}
	if db.Owner = owner.Name; !p.FallbackStated {
		db.Fallback = l.config.Site.Fallback
	}
	d.PutDatabase(db)
	return takePerm(d, db.Owner, db.Perm)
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

// alterable finds a database that may be changed or dropped.
func alterable(d *state.Draft, name string) (*catalog.Database, error) {
	db := d.Database(name)
	if db == nil {
		return nil, noSuchDatabase(name)
	}
	if db.Name == dbc || db.Name == sysAdmin {
		return nil, dberr.New(dberr.NoDatabaseAccess, "%s belongs to the system, and cannot be changed.", db.Name)
	}
	return db, nil
}

func (l *leader) modifyDatabase(d *state.Draft, p *plan.ModifyDatabase, outcome *bynet.Outcome) error {
	if _, err := l.ensureDatabase(d, p.Name, &outcome.Notices); err != nil {
		return err
	}
	old, err := alterable(d, p.Name)
	if err != nil {
		return err
	}
	db := *old
	db.Perm = p.Perm
	d.PutDatabase(db)
	return takePerm(d, db.Owner, p.Perm-max(old.Perm, 0))
}

func dropDatabase(d *state.Draft, p *plan.DropDatabase) error {
	db, err := alterable(d, p.Name)
	if err != nil {
		return err
	}
	notEmpty := dberr.New(dberr.DatabaseNotEmpty, "Cannot drop %s, which still has tables, databases or users.", db.Name)
	for _, t := range d.Tables {
		if name := t.Definition.Name; d.Database(name.Database) == db {
			return notEmpty.WithWayOut("Drop them first, such as: DROP TABLE %s;", name)
		}
	}
	for _, child := range d.Databases {
		if child.Owner == db.Name {
			return notEmpty.WithWayOut("Drop them first, such as: DROP DATABASE %s;", child.Name)
		}
	}
	d.DropDatabase(db.Name)
	return takePerm(d, db.Owner, -max(db.Perm, 0))
}

// quota returns each AMP's share of a database.
func quota(s *state.State, database string) bynet.Quota {
	db := s.Database(database)
	if db == nil || db.Perm == catalog.Unlimited {
		return bynet.Quota{Bytes: catalog.Unlimited}
	}
	return bynet.Quota{Database: db.Name, Bytes: db.Perm / int64(s.Cluster.HashMap.AMPs), Tables: s.TablesIn(db.Name)}
}
