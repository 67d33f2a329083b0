package coordinator

import (
	"cmp"
	"crypto/subtle"

	"ampsim/coordinator/ddl"
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

// admit checks a logon, whose sender has already shown that it holds the cluster's secret.
func (l *leader) admit(name, password string) (user *catalog.Database, notices []string, err error) {
	name = cmp.Or(name, dictionary.DBC)
	if user = l.replica.State().Database(name); user == nil && !l.config.Site.Strict {
		if user, notices, err = l.ensure(catalog.UserKind, name); err != nil {
			return nil, nil, err
		}
	}
	refusal := dberr.New(dberr.BadLogon, "The UserId, Password or Account is invalid.")
	if user == nil || user.User == nil {
		return nil, nil, refusal.WithWayOut("There is no user %s: make it with CREATE USER.", name)
	}
	if stored := user.User.PasswordHash; stored != nil {
		hash, err := ddl.HashPassword(password, user.User.Salt)
		if err != nil || subtle.ConstantTimeCompare(hash, stored) == 0 {
			return nil, nil, refusal.WithWayOut("Give the password that CREATE USER %s gave.", name)
		}
	}
	return user, notices, nil
}

// ensure finds a database or a user, or makes it on the spot.
func (l *leader) ensure(kind catalog.Kind, name string) (db *catalog.Database, notices []string, err error) {
	err = l.update(func(d *state.Draft) (err error) {
		db, err = l.site().Ensure(d, kind, name)
		notices = d.Notices
		return err
	})
	return db, notices, err
}

func (n *node) site() ddl.Site {
	return ddl.Site{Strict: n.config.Site.Strict, Fallback: n.config.Site.Fallback}
}
