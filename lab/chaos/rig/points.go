package rig

import (
	"path/filepath"
	"slices"
	"strings"

	"ampsim/bynet"
	"ampsim/internal/event"
)

// Point names a moment at which a node can be held, such as amp/before-sync/spool or leader/decided.
type Point string

// Who is the kind of node that has a point.
type Who string

// The kinds of node.
const (
	AMP         Who = "amp"
	Coordinator Who = "coordinator"
	Leader      Who = "leader"
)

// Cause is what makes a cluster reach a point.
type Cause int

// Work reaches these points.
const (
	AnyWork Cause = iota
	Load
	KeyedLoad
	PausedLoad
	AbandonedLoad
	Transactions
	MirroredTransactions
	// Only recovery from a fault reaches the rest.
	AMPRestart
	AMPAbsence
	AMPOutage
	LeaderRestart
	Rebuild
	LostTable
	LostSpool
)

// Site is a point and the way to it.
type Site struct {
	Point Point
	Cause Cause
	// Often is about how many times a short piece of work passes the point.
	Often int
}

// Sites is the one list of crash points.
var Sites = slices.Concat(
	syncs(AMP, walFile, AnyWork, 12), syncs(AMP, spoolFile, Load, 6), syncs(AMP, spoolFolder, Load, 2),
	syncs(AMP, stagedFile, Load, 3), syncs(AMP, stagedFolder, Load, 2), syncs(AMP, manifestFile, Load, 2),
	syncs(AMP, storeFolder, Load, 2), syncs(AMP, tableFile, AMPRestart, 1), syncs(AMP, markerFile, AMPRestart, 1),
	syncs(Coordinator, walFile, AnyWork, 12), syncs(Coordinator, manifestFile, LeaderRestart, 1),
	syncs(Coordinator, storeFolder, LeaderRestart, 1), syncs(Coordinator, tableFile, LeaderRestart, 1),
	syncs(Coordinator, markerFile, LeaderRestart, 1),

	events(AMP, Load, 12, event.Spooled), events(AMP, Load, 6, event.Sealed),
	events(AMP, AnyWork, 3, event.Staged, event.Published), events(AMP, AMPRestart, 1, event.Settled),
	events(Leader, Load, 3, event.Sealed, event.Checkpoint),
	events(Leader, Load, 1, event.Acquisition, event.Application, event.Loaded),
	events(Leader, AnyWork, 2, event.Staged, event.Decided, event.Published), events(Leader, Transactions, 1, event.Deadlock),
	events(Leader, LeaderRestart, 1, event.Elected), events(Leader, AMPRestart, 1, event.EpochBegan, event.AMPUp),
	events(Leader, AMPAbsence, 1, event.AMPDown), events(Leader, AMPOutage, 1, event.AMPOffline, event.AMPOnline),
	events(Leader, Rebuild, 1, event.DiskReplaced, event.CatchingUp, event.CaughtUp),
	events(Leader, LostTable, 1, event.Damaged), events(Leader, LostSpool, 1, event.SpoolLost),

	replies(AMP, bynet.Settle, "Settle", AMPRestart, 1), replies(AMP, bynet.StageCopy, "StageCopy", Rebuild, 1),
	replies(AMP, bynet.RunStep, "RunStep", Transactions, 16), replies(AMP, bynet.ReadBucket, "ReadBucket", Transactions, 4),
	replies(AMP, bynet.FreeSpools, "FreeSpools", Transactions, 4), replies(AMP, bynet.MirrorWrites, "MirrorWrites", MirroredTransactions, 8),
	replies(AMP, bynet.Stage, "Stage", Transactions, 8), replies(AMP, bynet.Resolve, "Resolve", AnyWork, 3),
	replies(AMP, bynet.OpenSpool, "OpenSpool", Load, 2), replies(AMP, bynet.SendBlocks, "SendBlocks", Load, 6),
	replies(AMP, bynet.ForwardRows, "ForwardRows", KeyedLoad, 8), replies(AMP, bynet.SealSpool, "SealSpool", Load, 6),
	replies(AMP, bynet.StageLoad, "StageLoad", Load, 2), replies(AMP, bynet.Release, "Release", Load, 2),
	replies(Leader, bynet.Execute, "Execute", Transactions, 8), replies(Leader, bynet.Logon, "Logon", Load, 1),
	replies(Leader, bynet.BeginLoad, "BeginLoad", Load, 1), replies(Leader, bynet.Acquire, "Acquire", Load, 1),
	replies(Leader, bynet.Checkpoint, "Checkpoint", Load, 3), replies(Leader, bynet.EndLoad, "EndLoad", Load, 1),
	replies(Leader, bynet.ForgetLoad, "ForgetLoad", Load, 1), replies(Leader, bynet.PauseLoad, "PauseLoad", PausedLoad, 1),
	replies(Leader, bynet.Abort, "Abort", AbandonedLoad, 1), replies(Leader, bynet.SetOffline, "SetOffline", AMPOutage, 1),
)

// At returns the point of an event.
func At(who Who, kind event.Kind) Point { return Point(string(who) + "/" + string(kind)) }

func events(who Who, cause Cause, often int, kinds ...event.Kind) (sites []Site) {
	for _, kind := range kinds {
		sites = append(sites, Site{At(who, kind), cause, often})
	}
	return sites
}

// pair is the points before and after an action.
type pair struct{ before, after Point }

func around(who Who, action, object string) pair {
	return pair{Point(string(who) + "/before-" + action + "/" + object), Point(string(who) + "/after-" + action + "/" + object)}
}

func (p pair) sites(cause Cause, often int) []Site {
	return []Site{{p.before, cause, often}, {p.after, cause, often}}
}

func syncs(who Who, kind fileKind, cause Cause, often int) []Site {
	return around(who, "sync", string(kind)).sites(cause, often)
}

// replyPoints is by method number. Making Sites fills it.
var replyPoints = map[byte]pair{}

func replies[Method ~byte](who Who, method Method, name string, cause Cause, often int) []Site {
	replyPoints[byte(method)] = around(who, "reply", name)
	return replyPoints[byte(method)].sites(cause, often)
}

type fileKind string

// On a coordinator, the write-ahead log is where Raft's log is.
const (
	walFile      fileKind = "wal"
	manifestFile fileKind = "manifest"
	tableFile    fileKind = "sstable"
	markerFile   fileKind = "marker"
	storeFolder  fileKind = "store-folder"
	spoolFile    fileKind = "spool"
	spoolFolder  fileKind = "spool-folder"
	stagedFile   fileKind = "staged"
	stagedFolder fileKind = "staged-folder"
)

func kindOf(path string, isFolder bool) fileKind {
	name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
	switch {
	case isFolder && name == "spool":
		return spoolFolder
	case isFolder && name == "staged":
		return stagedFolder
	case isFolder:
		return storeFolder
	case folder == "spool":
		return spoolFile
	case folder == "staged":
		return stagedFile
	case strings.HasSuffix(name, ".log"):
		return walFile
	case strings.HasSuffix(name, ".sst"):
		return tableFile
	case strings.HasPrefix(name, "MANIFEST"):
		return manifestFile
	}
	return markerFile
}
