package dictionary

import (
	"cmp"
	"fmt"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

// Unlimited reports whether a user or database has every right: DBC, and those made on the spot, do.
func (d Dictionary) Unlimited(holder string) bool {
	db := d.Database(holder)
	return db == nil || db.User != nil && db.User.PasswordHash == nil
}

// Owns reports whether one database is another, or is above it in the chain of owners.
func (d Dictionary) Owns(owner, database string) bool {
	for db := d.Database(database); db != nil; db = d.Database(db.Owner) {
		if catalog.SameName(db.Name, owner) {
			return true
		}
	}
	return false
}

// Held returns the rights that a user or database has on an object or a database, and those that it may pass on.
// An owner may grant any right on what it owns.
func (d Dictionary) Held(holder string, on catalog.Name) (rights, grantable catalog.Rights) {
	if t := d.Table(on); d.Unlimited(holder) || t != nil && t.Definition.Lifetime == catalog.Volatile {
		return catalog.AllRights, catalog.AllRights
	}
	for _, grant := range d.Grants {
		covers := catalog.SameName(grant.On.Database, on.Database) && (grant.On.Table == "" || catalog.SameName(grant.On.Table, on.Table))
		if covers && (catalog.SameName(grant.To, holder) || grant.To == catalog.Public || grant.Inherited && d.Owns(grant.To, holder)) {
			rights, grantable = rights|grant.Rights, grantable|grant.Grantable
		}
	}
	if d.Owns(holder, on.Database) {
		grantable = catalog.AllRights
	}
	return rights, grantable
}

// Permit fails unless the user has one of some rights; or, if an owner is named, unless that can grant it.
func (d Dictionary) Permit(owner string, anyOf catalog.Rights, on catalog.Name) error {
	rights, grantable := d.Held(cmp.Or(owner, d.Session.User), on)
	code, object := dberr.NoObjectAccess, on.String()
	if on.Table == "" {
		code, object = dberr.NoDatabaseAccess, "database "+on.Database
	}
	grant := fmt.Sprintf("GRANT %s ON %s TO %s", anyOf, strings.TrimSuffix(on.String(), "."), cmp.Or(owner, d.Session.User))
	switch {
	case owner == "" && rights&anyOf == 0:
		return dberr.New(code, "The user does not have %s access to %s.", anyOf, object).WithWayOut("An owner can give it with: %s;", grant)
	case owner != "" && grantable&anyOf == 0:
		return dberr.New(code, "An owner referenced by user does not have %s WITH GRANT OPTION access to %s.", anyOf, object).
			WithWayOut("It can be given with: %s WITH GRANT OPTION;", grant)
	}
	return nil
}
