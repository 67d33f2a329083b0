package rig

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/bynet"
)

// Plant is a bug put into a node on purpose, to show that the harness finds it.
type Plant string

// The plants.
const (
	// LostRow has an AMP acknowledge an insert that it never makes.
	LostRow Plant = "lost-row"
	// Duplicate has an AMP make an insert twice.
	Duplicate Plant = "duplicate"
	// SkippedSync makes every sync do nothing.
	SkippedSync Plant = "skipped-fsync"
	// EarlyAck has a coordinator acknowledge ET before it commits.
	EarlyAck Plant = "early-ack"
)

// lazyCommit is how long after its acknowledgement an EarlyAck commits.
const lazyCommit = 200 * time.Millisecond

// Plants lists them all.
var Plants = []Plant{LostRow, Duplicate, SkippedSync, EarlyAck}

// tamper returns the bytes that the node reads in place of a request.
func (t *tap) tamper(request frame) ([]byte, error) {
	inserts := request.tag() == byte(bynet.RunStep) && bytes.Contains(request, []byte("\xa3add")) // the key of a step's Add
	switch plant := t.node.order.Load().Plant; {
	case plant == LostRow && inserts:
		return nil, t.forge(tagReply, bynet.StepResult{Rows: 1})
	case plant == Duplicate && inserts:
		t.unwanted++
		return slices.Concat(request, request), nil
	case plant == EarlyAck && request.tag() == byte(bynet.Execute):
		var statement bynet.Request
		if err := msgpack.Unmarshal(request[headerSize:], &statement); err != nil || statement.SQL != "ET" {
			return request, err
		}
		t.unwanted++
		defer time.Sleep(lazyCommit)
		return request, errors.Join(t.forge(tagPart, bynet.ResultPart{Outcome: &bynet.Outcome{}}), t.forge(tagReply, nil))
	}
	return request, nil
}

func (t *tap) forge(tag byte, message any) error {
	body, err := msgpack.Marshal(message)
	if err == nil {
		_, err = t.Conn.Write(slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte{tag}, body))
	}
	return err
}
