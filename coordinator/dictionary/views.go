package dictionary

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/plan"
)

// systemView is a table whose rows are made from the dictionary whenever it is read. Its first column
// names a database, unless it is open to all.
type systemView struct {
	heading string
	fill    func(Dictionary, *Listing) error
}

const aboutHeading = "CommentString:VARCHAR(255), CreatorName, CreateTimeStamp:TIMESTAMP(0), LastAlterTimeStamp:TIMESTAMP(0)"

var systemViews = map[string]systemView{
	"DATABASES": {"DatabaseName, OwnerName, DBKind:CHAR(1), PermSpace:BIGINT, ProtectionType:CHAR(1), " + aboutHeading, Dictionary.databases},
	"USERS":     {"UserName, OwnerName, DefaultDataBase, PermSpace:BIGINT, ProtectionType:CHAR(1), " + aboutHeading, Dictionary.users},
	"TABLES": {
		"DataBaseName, TableName, TableKind:CHAR(1), ProtectionType:CHAR(1), CheckOpt:CHAR(1), CommitOpt:CHAR(1), ParentCount:SMALLINT, " +
			"ChildCount:SMALLINT, PIColumnCount:SMALLINT, PartitioningLevels:SMALLINT, RequestText:VARCHAR(12500), " + aboutHeading, Dictionary.tables,
	},
	"COLUMNS": {
		"DatabaseName, TableName, ColumnName, ColumnId:SMALLINT, ColumnType:CHAR(2), ColumnLength:INTEGER, DecimalTotalDigits:SMALLINT, " +
			"DecimalFractionalDigits:SMALLINT, Nullable:CHAR(1), ColumnFormat, ColumnTitle, DefaultValue:VARCHAR(1024), CharType:SMALLINT, " +
			"UpperCaseFlag:CHAR(1), IdColType:CHAR(2), CommentString:VARCHAR(255)", Dictionary.columns,
	},
	"INDICES": {
		"DatabaseName, TableName, IndexNumber:SMALLINT, IndexType:CHAR(1), UniqueFlag:CHAR(1), IndexName, ColumnName, ColumnPosition:SMALLINT", Dictionary.indices,
	},
	"TABLESIZE":   {"DataBaseName, TableName, Vproc:SMALLINT, CurrentPerm:BIGINT, PeakPerm:BIGINT", Dictionary.tableSizes},
	"DISKSPACE":   {"DatabaseName, Vproc:SMALLINT, MaxPerm:BIGINT, CurrentPerm:BIGINT", Dictionary.diskSpace},
	"SESSIONINFO": {"UserName, SessionNo:INTEGER, DefaultDataBase, LogonDate:DATE, LogonTime:FLOAT FORMAT '99:99:99.99', Transaction_Mode:CHAR(1)", Dictionary.sessions},
	"DBCINFO": {"InfoKey:VARCHAR(30), InfoData:VARCHAR(16384)", func(_ Dictionary, l *Listing) error {
		const release = "17.20.00.00" // the one whose manuals ampsim follows
		l.Rows = [][]string{{"LANGUAGE SUPPORT MODE", "Standard"}, {"RELEASE", release}, {"VERSION", release}}
		return nil
	}},
	"ERRORMSGS": {"ErrorCode:SMALLINT, ErrorText:VARCHAR(255)", func(_ Dictionary, l *Listing) error {
		for _, code := range slices.Sorted(maps.Keys(dberr.Meanings)) {
			l.add(number(code), dberr.Meanings[code])
		}
		return nil
	}},
}

var fastlog = systemView{
	"DatabaseName, TableName, UserName, ErrorTable1:VARCHAR(257), ErrorTable2:VARCHAR(257), Phase:VARCHAR(16), CheckpointRecords:BIGINT, StartTime:TIMESTAMP(0)",
	func(d Dictionary, l *Listing) error {
		for _, job := range d.UnfinishedJobs() {
			l.add(job.Target.Name.Database, job.Target.Name.Table, job.User, job.Errors.Name.String(), job.Violations.Name.String(),
				string(d.Live.Phase(job)), number(job.Progress.Read()), moment(job.UnixStart))
		}
		return nil
	},
}

// IsSystemView reports whether a name is taken by one.
func IsSystemView(name catalog.Name) bool {
	_, is := Dictionary{}.systemView(name)
	return is
}

// systemView knows each by four names: a V gives long names, and an X only what the user has a right on.
func (d Dictionary) systemView(name catalog.Name) (plan.Entry, bool) {
	stem, restricted := strings.CutSuffix(catalog.Fold(name.Table), "X")
	stem, long := strings.CutSuffix(stem, "V")
	view, names := systemViews[stem], either(long, nameType, oldNameType)
	if name.Key() == (catalog.Name{Database: SysAdmin, Table: "Fastlog"}).Key() {
		view, names, name = fastlog, nameType, catalog.Name{Database: SysAdmin, Table: "Fastlog"}
	} else if view.fill == nil || !catalog.SameName(name.Database, DBC) {
		return plan.Entry{}, false
	}
	table := &catalog.Table{Name: name, Multiset: true, Columns: columnsOf(view.heading, names)}
	return plan.Entry{Table: table, Rows: func() (row.Batch, error) {
		var l Listing
		if err := view.fill(d, &l); err != nil {
			return nil, err
		}
		return encode(table.Columns, slices.DeleteFunc(l.Rows, func(values []string) bool { return restricted && !d.sees(table, values) }))
	}}, true
}

func (d Dictionary) sees(view *catalog.Table, values []string) bool {
	on := catalog.Name{Database: values[0]}
	if view.Find("TableName") == 1 {
		on.Table = values[1]
	}
	rights, grantable := d.Held(d.Session.User, on)
	return rights|grantable != 0 || d.Database(on.Database) == nil
}

func about(a catalog.About) []string {
	return []string{a.Comment, a.Creator, moment(a.UnixCreated), moment(max(a.UnixAltered, a.UnixCreated))}
}

func (d Dictionary) sortedDatabases() (all []*catalog.Database) {
	for _, key := range slices.Sorted(maps.Keys(d.Databases)) {
		all = append(all, d.Databases[key])
	}
	return all
}

// permOf shows a space with no limit as a petabyte, so that sums and ratios still work.
func permOf(db *catalog.Database) int64 {
	if db.Perm == catalog.Unlimited {
		return 1e15
	}
	return db.Perm
}

func (d Dictionary) databases(l *Listing) error {
	for _, db := range d.sortedDatabases() {
		l.add(append([]string{db.Name, cmp.Or(db.Owner, DBC), either(db.User != nil, "U", "D"), number(permOf(db)), protection(db.Fallback)}, about(db.About)...)...)
	}
	return nil
}

func (d Dictionary) users(l *Listing) error {
	for _, db := range d.sortedDatabases() {
		if db.User != nil {
			l.add(append([]string{db.Name, cmp.Or(db.Owner, DBC), db.User.DefaultDatabase, number(permOf(db)), protection(db.Fallback)}, about(db.About)...)...)
		}
	}
	return nil
}

func (d Dictionary) tables(l *Listing) error {
	children := map[string]int{}
	for _, t := range d.Tables {
		for _, key := range t.Definition.ForeignKeys {
			children[key.Parent.Key()]++
		}
	}
	for _, e := range d.Entries("") {
		name, t, commit := NameOf(e), cmp.Or(e.Table, &catalog.Table{Fallback: true}), "N"
		if t.Lifetime != catalog.Permanent {
			commit = either(t.PreserveRows, "P", "D")
		}
		l.add(append([]string{
			name.Database, name.Table, kindCode(e), protection(t.Fallback), yesNo(t.Multiset), commit, number(len(t.ForeignKeys)),
			number(children[name.Key()]), number(len(t.PrimaryIndex)), number(len(t.Partitioning)), Text(e),
		}, about(aboutOf(e))...)...)
	}
	return nil
}

// firstColumnID is where Teradata starts to number a table's columns.
const firstColumnID = 1025

func (d Dictionary) columns(l *Listing) error {
	for _, e := range d.Entries("") {
		name := NameOf(e)
		for i, c := range columnsIn(e) {
			values := []string{name.Database, name.Table, c.Name, number(firstColumnID + i)}
			if t := c.Type; e.Table != nil { // a view's columns have only names here
				total, fraction := digits(t)
				charType, upper, identity := "0", "", ""
				if t.IsText() {
					charType, upper = either(t.Latin, "1", "2"), either(t.Uppercase, "U", either(t.CaseSpecific, "C", "N"))
				} else if c.Identity != nil {
					identity = either(c.Identity.Always, "GA", "GD")
				}
				values = append(values, typeCode(t), number(byteLength(t)), total, fraction, yesNo(!c.NotNull), t.Phrase(), c.Title, c.Default, charType, upper, identity, c.Comment)
			}
			l.add(values...)
		}
	}
	return nil
}

func columnsIn(e plan.Entry) []catalog.Column {
	if e.Object != nil {
		return e.Object.Columns
	}
	return e.Table.Columns
}

// index is one of a table's, as the dictionary numbers them: 1 for the primary, and multiples of 4 for the rest.
type index struct {
	catalog.Index
	code string
}

func indexesOf(t *catalog.Table) (all []index) {
	if !t.NoPI() {
		all = append(all, index{catalog.Index{Number: 1, Name: t.IndexName, Columns: t.PrimaryIndex, Unique: t.Unique}, either(t.Partitioning != nil, "Q", "P")})
	}
	for _, x := range t.Indexes {
		if x.Number *= 4; x.Join != nil {
			x.Name = x.Join.Table
		}
		all = append(all, index{x, either(x.Join != nil, "J", "S")})
	}
	return all
}

func (d Dictionary) indices(l *Listing) error {
	for _, e := range d.Entries("") {
		t := cmp.Or(e.Table, &catalog.Table{})
		for _, x := range indexesOf(t) {
			for i, column := range t.Names(x.Columns) {
				l.add(t.Name.Database, t.Name.Table, number(x.Number), x.code, yesNo(x.Unique), x.Name, column, number(i+1))
			}
		}
	}
	return nil
}

// eachSize passes the bytes that each AMP holds of each table, fallback copies and indexes included.
func (d Dictionary) eachSize(each func(t *catalog.Table, amp int, bytes int64)) error {
	tables := slices.DeleteFunc(d.Entries(""), func(e plan.Entry) bool { return e.Table == nil })
	var ids []catalog.TableID
	bytes := map[catalog.TableID][]int64{}
	for _, e := range tables {
		ids, bytes[e.Table.ID] = append(ids, e.Table.ID), make([]int64, d.Cluster.HashMap.AMPs)
	}
	sizes, err := d.Live.Sizes(ids)
	for _, size := range sizes {
		bytes[size.Table][size.Copy.AMP] += size.Bytes
	}
	for _, e := range tables {
		for amp, n := range bytes[e.Table.ID] {
			each(e.Table, amp, n)
		}
	}
	return err
}

func (d Dictionary) tableSizes(l *Listing) error {
	return d.eachSize(func(t *catalog.Table, amp int, bytes int64) {
		l.add(t.Name.Database, t.Name.Table, number(amp), number(bytes), number(bytes))
	})
}

func (d Dictionary) diskSpace(l *Listing) error {
	amps, used := d.Cluster.HashMap.AMPs, map[string][]int64{}
	for key := range d.Databases {
		used[key] = make([]int64, amps)
	}
	err := d.eachSize(func(t *catalog.Table, amp int, bytes int64) { used[catalog.Fold(t.Name.Database)][amp] += bytes })
	for _, db := range d.sortedDatabases() {
		for amp, bytes := range used[catalog.Fold(db.Name)] {
			l.add(db.Name, number(amp), number(permOf(db)/int64(amps)), number(bytes))
		}
	}
	return err
}

func (d Dictionary) sessions(l *Listing) error {
	for _, s := range d.Live.Sessions() {
		l.add(s.User, number(s.Number()), s.Database, s.Since.UTC().Format(time.DateOnly), s.Since.UTC().Format("150405.00"), "T")
	}
	return nil
}
