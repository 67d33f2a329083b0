package ddl

import (
	"cmp"

	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/syntax"
)

// grantCreator gives the user every right on what it has made.
func (c Context) grantCreator(d *state.Draft, on catalog.Name) {
	if !c.Unlimited(c.Session.User) && on.Session == "" {
		d.PutGrant(catalog.Grant{To: c.Session.User, On: on, Rights: catalog.AllRights, Grantable: catalog.AllRights})
	}
}

func (c Context) grant(stmt *syntax.Grant) (Change, error) {
	verb := "GRANT"
	if stmt.Revoke {
		verb = "REVOKE"
	}
	return Change{Kind: verb, Edit: func(d *state.Draft) error {
		on, err := c.at(d).objectOf(d, stmt.On)
		if err != nil {
			return err
		}
		rights := stmt.Rights
		_, grantable := c.at(d).Held(cmp.Or(c.Call.Owner, c.Session.User), on)
		if rights == catalog.AllRights && grantable != 0 {
			rights = grantable
		} else if missing := rights &^ grantable; missing != 0 {
			return dberr.New(dberr.NoObjectAccess, "The user does not have %s WITH GRANT OPTION access to %s.", missing, stmt.On)
		}
		for _, to := range stmt.To {
			g := catalog.Grant{To: to.Name, On: on, Inherited: to.All}
			if to.Name != catalog.Public {
				db, err := c.Site.Ensure(d, catalog.UserKind, to.Name)
				if err != nil {
					return err
				}
				g.To = db.Name
			}
			g = *cmp.Or(d.Grants[g.Key()], &g)
			switch {
			case stmt.Revoke && stmt.Option:
				g.Grantable &^= rights
			case stmt.Revoke:
				g.Rights, g.Grantable = g.Rights&^rights, g.Grantable&^rights
			case stmt.Option:
				g.Rights, g.Grantable = g.Rights|rights, g.Grantable|rights
			default:
				g.Rights |= rights
			}
			d.PutGrant(g)
		}
		return nil
	}}, nil
}

// objectOf finds what a GRANT is on. A lone name is a database's before it is an object's.
func (c Context) objectOf(d *state.Draft, name catalog.Name) (catalog.Name, error) {
	e, err := c.Find(name, c.Call.Database)
	if name.Database == "" && (c.Database(name.Table) != nil || err != nil) {
		db, err := c.Site.Ensure(d, catalog.DatabaseKind, name.Table)
		if err != nil {
			return name, err
		}
		return catalog.Name{Database: db.Name}, nil
	} else if err != nil {
		return name, err
	}
	on := dictionary.NameOf(e)
	on.Session = ""
	return on, nil
}
