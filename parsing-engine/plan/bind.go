package plan

import (
	"cmp"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// MaxStatementNodes bounds the sum of the sizes of a statement's expressions.
const MaxStatementNodes = 2 * expr.MaxNodes

// Bind checks a statement against the catalog and plans it.
func Bind(stmt syntax.Statement, cat Catalog, s Session) (Plan, error) {
	switch stmt := stmt.(type) {
	case *syntax.CreateDatabase:
		db := catalog.Database{Name: stmt.Name, Owner: cmp.Or(stmt.Owner, s.User), Perm: stmt.Perm, Fallback: stmt.Fallback != nil && *stmt.Fallback}
		if stmt.User {
			db.User = &catalog.User{DefaultDatabase: stmt.DefaultDatabase}
		}
		return &CreateDatabase{Database: db, Password: stmt.Password, FallbackStated: stmt.Fallback != nil}, nil
	case *syntax.DropDatabase:
		return (*DropDatabase)(stmt), nil
	case *syntax.ModifyDatabase:
		return (*ModifyDatabase)(stmt), nil
	case *syntax.UseDatabase:
		return (*UseDatabase)(stmt), nil
	case *syntax.SetQueryBand:
		return (*SetQueryBand)(stmt), nil
	case *syntax.DropTable:
		return &DropTable{Name: stmt.Name.In(s.Database)}, nil
	case *syntax.CreateTable:
		b := newBinder(&catalog.Table{Name: stmt.Name.In(s.Database)}, "", s)
		return b.finish(b.createTable(stmt))
	case *syntax.Insert:
		return bindOn(syntax.TableRef{Name: stmt.Table}, cat, s, func(b *binder) Plan { return b.insert(stmt) })
	case *syntax.InsertSelect:
		return bindInsertSelect(stmt, cat, s)
	case *syntax.Update:
		return bindOn(stmt.Table, cat, s, func(b *binder) Plan { return b.update(stmt) })
	case *syntax.Delete:
		return bindOn(stmt.From, cat, s, func(b *binder) Plan {
			where := b.where(stmt.Where)
			return &Delete{Table: b.table, Where: where, Hash: b.pinnedHash(where)}
		})
	case *syntax.Select:
		q, _, err := bindQuery(stmt, cat, s)
		if err != nil {
			return nil, err
		}
		return q, nil
	case *syntax.Begin:
		return (*Begin)(stmt), nil
	case *syntax.End:
		return (*End)(stmt), nil
	case *syntax.Rollback:
		return (*Rollback)(stmt), nil
	}
	return nil, dberr.New(dberr.Internal, "A %T has no plan.", stmt)
}

// binder binds the parts of a statement on one table, or on none. Its first failure sticks.
type binder struct {
	expr.Binder
	table *catalog.Table
	alias string
	// size is that of all the expressions bound so far.
	size int
}

func newBinder(table *catalog.Table, alias string, s Session) *binder {
	b := &binder{Binder: expr.Binder{Session: s}, table: table, alias: alias}
	b.Resolve = b.column
	return b
}

func bindOn(ref syntax.TableRef, cat Catalog, s Session, bind func(*binder) Plan) (Plan, error) {
	table, err := cat.Table(ref.Name.In(s.Database))
	if err != nil {
		return nil, err
	}
	b := newBinder(table, ref.Alias, s)
	return b.finish(bind(b))
}

func (b *binder) finish(p Plan) (Plan, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func sameName(a, b string) bool { return catalog.Fold(a) == catalog.Fold(b) }

// find returns the position of a column of the table, or -1.
func (b *binder) find(name string) int {
	if b.table == nil {
		return -1
	}
	return slices.IndexFunc(b.table.Columns, func(c catalog.Column) bool { return sameName(c.Name, name) })
}

// positions finds a list of columns, none of which may be missing or repeated.
func (b *binder) positions(names []string) []int {
	var found []int
	for _, name := range names {
		switch i := b.find(name); {
		case i < 0:
			b.noSuchColumn(name)
		case slices.Contains(found, i):
			b.Failf(dberr.ColumnRepeated, "Column %s is named twice.", name)
		default:
			found = append(found, i)
		}
	}
	return found
}

func (b *binder) noSuchColumn(name string) *expr.Expr {
	if b.table == nil {
		return b.Failf(dberr.NoSuchColumn, "Column %s not found: the statement has no FROM.", name)
	}
	return b.Failf(dberr.NoSuchColumn, "Column %s not found in %s.", name, b.table.Name)
}

// checkQualifier fails unless q is empty or names the statement's table.
func (b *binder) checkQualifier(q catalog.Name) {
	switch {
	case q.Table == "":
	case b.alias != "" && q.Database == "" && sameName(q.Table, b.alias):
	case b.alias == "" && b.table != nil && q.In(b.table.Name.Database).Key() == b.table.Name.Key():
	default: // Teradata would join it in
		b.Fail(dberr.Unsupported("Naming %s, which is not in the FROM clause,", q))
	}
}

func (b *binder) column(c *syntax.Column) *expr.Expr {
	b.checkQualifier(c.Table)
	i := b.find(c.Name)
	if i < 0 {
		return b.noSuchColumn(c.Name)
	}
	return expr.Cell(i, b.table.Columns[i].Type)
}

// where binds an optional condition on single rows.
func (b *binder) where(condition syntax.Expr) *expr.Expr {
	if condition == nil {
		return nil
	}
	return b.withoutAggregate(b.Condition(condition), "A condition on rows")
}

func (b *binder) withoutAggregate(e *expr.Expr, place string) *expr.Expr {
	if e = b.counted(e); e.HasAggregate() {
		return b.Failf(dberr.MisplacedAggregate, "%s cannot hold an aggregate.", place)
	}
	return e
}

// counted adds e to the statement's size, which aliases could otherwise multiply without bound.
func (b *binder) counted(e *expr.Expr) *expr.Expr {
	if b.size += e.Size(); b.size > MaxStatementNodes {
		return b.Failf(dberr.LimitExceeded, "The statement has more than the limit of %d terms.", MaxStatementNodes)
	}
	return e
}

// intern returns the position of e in a list of columns, and adds it if need be.
func (b *binder) intern(list *[]*expr.Expr, e *expr.Expr) int {
	if b.Err() != nil {
		return 0
	}
	if i := slices.IndexFunc(*list, e.Equal); i >= 0 {
		return i
	}
	*list = append(*list, e)
	b.checkWidth(len(*list))
	return len(*list) - 1
}

func (b *binder) checkWidth(columns int) {
	if columns > MaxColumns {
		b.Failf(dberr.LimitExceeded, "The statement needs more than the limit of %d columns.", MaxColumns)
	}
}

// pinnedHash returns the row hash of all rows that meet a condition, if it fixes the primary index.
func (b *binder) pinnedHash(where *expr.Expr) *catalog.RowHash {
	if where == nil || b.table == nil || b.table.NoPI() {
		return nil
	}
	var keyTypes []types.Type
	var key []types.Value
	for _, i := range b.table.PrimaryIndex {
		constant := where.Pinned(i)
		if constant == nil {
			return nil
		}
		v, _ := constant.Value()
		keyTypes, key = append(keyTypes, constant.Type), append(key, v)
	}
	return new(rowhash.Of(keyTypes, key))
}
