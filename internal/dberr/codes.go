package dberr

// Code is a database error number.
type Code int

// Errors in values and rows.
const (
	BadMathArgument       Code = 2603
	NumericOverflow       Code = 2616
	NumericOverflowColumn Code = 2617
	DivisionByZero        Code = 2618
	BadCharacter          Code = 2620
	BadCharacterColumn    Code = 2621
	InvalidDate           Code = 2665
	InvalidDateColumn     Code = 2666
	RecordLength          Code = 2673
	LoadOverflow          Code = 2683
	LoadBadCharacter      Code = 2679
	LoadNull              Code = 2689
	NoParent              Code = 2700
	DuplicateKey          Code = 2801
	DuplicateRow          Code = 2802
	DuplicateIndexKey     Code = 2803
	BadFormat             Code = 3530
	NotANumber            Code = 3535
	NullInNotNull         Code = 3604
	ManyRows              Code = 3669
	MissingValue          Code = 3811
	CheckViolation        Code = 5317
	NoPartition           Code = 5728
	NumberingExhausted    Code = 5753
	Untranslatable        Code = 6706
	InvalidTime           Code = 6758
	ByteConversion        Code = 3532
	InvalidOperation      Code = 5407
	InvalidTimestamp      Code = 6760
	InvalidInterval       Code = 7452
	IntervalOverflow      Code = 7453
	DateTimeOverflow      Code = 7454
	ManySources           Code = 7547
)

// Errors in statements and objects.
const (
	NoObjectAccess   Code = 3523
	NoDatabaseAccess Code = 3524
	NoSuchIndex      Code = 3526
	IndexExists      Code = 3534
	PermInvalid      Code = 3541
	DatabaseNotEmpty Code = 3552
	ColumnInUse      Code = 3557
	CannotAlter      Code = 3558
	NoStatistics     Code = 3624
	Syntax           Code = 3706
	NoSuchDatabase   Code = 3802
	TableExists      Code = 3803
	ViewExists       Code = 3804
	MacroExists      Code = 3805
	NoSuchObject     Code = 3807
	TooFewValues     Code = 3812
	TooManyValues    Code = 3813
	TooFewArguments  Code = 3816
	TooManyArguments Code = 3817
	NoSuchMacro      Code = 3824
	NotATable        Code = 3853
	NotAView         Code = 3854
	NotAMacro        Code = 3855
	BadParentKey     Code = 3977
	HasDependents    Code = 5313
	DatabaseExists   Code = 5612
	NoSuchColumn     Code = 5628
	BadLogon         Code = 8017
)

// Errors in the meaning of a statement.
const (
	BadArgument        Code = 2662
	NotGrouped         Code = 3504
	NameRepeated       Code = 3515
	ColumnRepeated     Code = 3560
	MisplacedAggregate Code = 3569
	NoData             Code = 3593
	BadPosition        Code = 3637
	ArmsDifferInLength Code = 3653
	ArmsDifferInType   Code = 3654
	TypeMismatch       Code = 3800
	AmbiguousColumn    Code = 3809
	NotUpdatable       Code = 3823
	NotSelected        Code = 3848
	TableRepeated      Code = 3868
	ArmWithoutTable    Code = 3888
	DDLNotLast         Code = 3932
	NullableKey        Code = 5323
	MisplacedWindow    Code = 5479
	BadUpsert          Code = 5565
	MisplacedLOB       Code = 5690
	BadMerge           Code = 5758
	IdentityAssigned   Code = 5776
	MisplacedTop       Code = 6916
)

// Errors in transactions.
const (
	Deadlock       Code = 2631
	SpoolFull      Code = 2646
	AnswerLost     Code = 2826
	RolledBack     Code = 2828
	NoTransaction  Code = 3510
	AbortWithCause Code = 3513
	UserAbort      Code = 3514
)

// Errors in loads.
const (
	RestartInconsistent Code = 2554
	TooManyLoads        Code = 2633
	ErrorTablesExist    Code = 2634
	ErrorTablesInvalid  Code = 2635
	TableNotEmpty       Code = 2636
	DatabaseFull        Code = 2644
	BeingLoaded         Code = 2652
	TargetHasIndex      Code = 3621
	TargetHasJoinIndex  Code = 5467
)

// Errors that only ampsim raises, numbered clear of the real system's.
const (
	NotSupported Code = 20001
	// Unavailable means that a node was down or the cluster epoch moved on. The request can be repeated.
	Unavailable Code = 20002
	// Fenced means that another client has taken the job over, or that the job is gone.
	Fenced Code = 20003
	// GaveUp means that a wait reached its deadline.
	GaveUp Code = 20004
	// Internal means that a node failed at something that should work.
	Internal Code = 20005
	// LimitExceeded means that input is past a stated limit of size or nesting.
	LimitExceeded Code = 20006
	// MalformedRecord means that a record does not fit its layout.
	MalformedRecord Code = 20007
	// AMPOffline means that an operator has taken out an AMP that holds the only copy of a row.
	AMPOffline Code = 20008
	// Corrupt means that stored bytes fail their checksum.
	Corrupt Code = 20009
	// Damaged means that some of a table's rows were lost with an AMP's disk.
	Damaged Code = 20010
	// SpoolLost means that a load lost the only copy of some records, and is back at its first.
	SpoolLost Code = 20011
	// Unreadable means that a client cannot open or read a file, a pipe or a program's output.
	Unreadable Code = 20020
)
