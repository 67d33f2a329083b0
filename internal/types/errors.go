package types

import "ampsim/internal/dberr"

// Errors in values are made once, since a load may meet millions. Callers must not change them.
var (
	errOverflow       = dberr.New(dberr.NumericOverflow, "Numeric overflow: the value does not fit its type.")
	errDivisionByZero = dberr.New(dberr.DivisionByZero, "Division by zero.")
	errBadCharacter   = dberr.New(dberr.BadCharacter, "The number contains a bad character.")
	errDate           = dberr.New(dberr.InvalidDate, "Invalid date.")
	errTime           = dberr.New(dberr.InvalidTime, "Invalid time.")
	errTimestamp      = dberr.New(dberr.InvalidTimestamp, "Invalid timestamp.")
	errNotUTF8        = dberr.New(dberr.Untranslatable, "The string contains an untranslatable character: its bytes are not valid UTF-8.")
	errNotLatin       = dberr.New(dberr.Untranslatable, "The string contains an untranslatable character: LATIN cannot hold it.")
)

// invalid returns the error for a bad DATE, TIME or TIMESTAMP.
func invalid(k Kind) error {
	switch k {
	case Date:
		return errDate
	case Time:
		return errTime
	}
	return errTimestamp
}

// Loss is a way in which a conversion succeeds and silently loses data.
type Loss uint8

// The losses.
const (
	NoLoss          Loss = iota
	StringCut            // more than padding was cut off
	BlankAsZero          // empty or blank text became the number 0
	FractionDropped      // an integer type dropped a fraction
	Rounded              // digits past the scale or precision were rounded off
	// Losses is the number of Loss values, for arrays of counters.
	Losses
)

var lossNames = [Losses]string{
	"nothing lost", "string cut to fit", "blank read as zero", "fraction dropped", "fraction rounded",
}

func (l Loss) String() string { return lossNames[l] }
