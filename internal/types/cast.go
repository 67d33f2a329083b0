package types

import "ampsim/internal/dberr"

// Cast converts values of one type to another. It is safe for concurrent use.
// Its errors are shared, so callers must not change them.
type Cast struct {
	to    Type
	rules Rules
	// format reads or writes the text, where one side is text and the other is not.
	format *Formatter
	// leftJustify drops the blanks that a format puts before a number.
	leftJustify bool
	// fromUnit is the field of an interval that becomes a number.
	fromUnit Unit

	shortcut shortcut
	// most is the largest unscaled number that the shortcut lets through.
	most uint64
}

// NewCast compiles the conversion that a load, an assignment or `x (type)` makes. Between text and
// another type, the FORMAT of to applies, else that of from; X(n) plays no part. A number becomes
// text that is right-justified in its format: see NewExplicitCast.
func NewCast(from, to Type, rules Rules) (*Cast, error) {
	if err := checkConvertible(from, to); err != nil {
		return nil, err
	}
	c := &Cast{to: to, rules: rules, fromUnit: from.From}
	if from.IsText() != to.IsText() && from.Kind != Null {
		formatted := from
		if from.IsText() {
			formatted = to
		}
		formatted.Format = conversionFormat(to.Format, from.Format)
		var err error
		if c.format, err = NewFormatter(formatted, rules); err != nil {
			return nil, err
		}
		// Teradata would take the year from the clock.
		if (to.Kind == Date || to.Kind == Timestamp) && !c.format.moment.has(yearPart) {
			return nil, dberr.Unsupported("Reading a date with no year, as in FORMAT '%s',", formatted.Format)
		}
	}
	c.chooseShortcut()
	return c, nil
}

// NewExplicitCast compiles CAST(x AS type), which differs from NewCast in left-justifying numbers.
func NewExplicitCast(from, to Type, rules Rules) (*Cast, error) {
	c, err := NewCast(from, to, rules)
	if err == nil {
		c.leftJustify = from.IsNumeric()
	}
	return c, err
}

func conversionFormat(phrases ...string) string {
	for _, phrase := range phrases {
		if _, forStrings := stringPictureWidth(phrase); !forStrings {
			return phrase
		}
	}
	return ""
}

func checkConvertible(from, to Type) error {
	switch {
	case from.Kind == Null:
		return nil
	case from.Kind > Interval, to.Kind > Interval, to.Kind == Null:
	case from.Kind == Interval, to.Kind == Interval:
		if intervalConverts(from, to) {
			return nil
		}
	case from.IsBytes() != to.IsBytes():
		return dberr.New(dberr.ByteConversion, "%s cannot be converted to %s: bytes convert only to bytes.", from, to)
	case from.Kind == Time && to.Kind == Timestamp:
		return dberr.Unsupported("Converting TIME to TIMESTAMP")
	case from.Kind == Date && to.Kind == Time, from.Kind == Time && to.Kind == Date:
	case from.Kind >= Time && to.Kind >= Time && from.Scale > to.Scale:
		return dberr.New(dberr.DateTimeOverflow, "DateTime field overflow: %s has fewer fraction digits than %s.", to, from)
	case from.Kind >= Time && to.IsNumeric(), from.IsNumeric() && to.Kind >= Time:
	default:
		return nil
	}
	return dberr.New(dberr.InvalidOperation, "%s cannot be converted to %s.", from, to)
}

// Apply converts a value. The result may share its bytes.
func (c *Cast) Apply(v Value) (Value, Loss, error) {
	switch {
	case v.IsNull():
		return v, NoLoss, nil
	case v.family == floatFamily:
		if _, err := finite(v.Float()); err != nil {
			return Value{}, NoLoss, err
		}
	case v.family == textFamily && !c.to.IsText():
		return c.parse(v.bytes)
	}
	switch {
	case c.to.IsText() && v.family != textFamily:
		text := c.format.Append(nil, v)
		if c.leftJustify {
			text = trimBlanks(text)
		}
		return fitString(NewText(text), &c.to)
	case c.to.IsText(), c.to.IsBytes():
		return fitString(v, &c.to)
	case v.family == intervalFamily, c.to.Kind == Interval:
		return lossless(c.applyInterval(v))
	case v.family == dateFamily && c.to.IsNumeric():
		return c.fitNumber(NewInt(v.IntegerDate()).exact(), noTail)
	case c.to.Kind == Float:
		return lossless(finite(v.Float()))
	case c.to.IsNumeric():
		return v.exact().fit(noTail, &c.to)
	case v.isNumber():
		whole, loss, err := v.exact().fit(noTail, &Type{Kind: Integer})
		if err != nil {
			return Value{}, NoLoss, errDate
		}
		v, err = DateFromInteger(whole.Int())
		return v, loss, err
	}
	return lossless(fitMoment(v.localMicros(), v.zone, &c.to))
}

func lossless(v Value, err error) (Value, Loss, error) { return v, NoLoss, err }

func (c *Cast) fitNumber(x exact, t tail) (Value, Loss, error) {
	if c.to.Kind == Float {
		return lossless(finite(x.float()))
	}
	return x.fit(t, &c.to)
}

// parse is the one general reader of text as a number, date or time.
func (c *Cast) parse(text []byte) (v Value, loss Loss, err error) {
	switch text = trimBlanks(text); {
	case c.to.IsDateTime():
		v, err = c.format.moment.parse(text, &c.to, c.rules.CenturyBreak)
	case c.to.Kind == Interval:
		v, err = parseInterval(text, c.to)
	case len(text) == 0:
		v, _, err = c.fitNumber(exact{}, noTail)
		loss = BlankAsZero
	default:
		x, t, ok := c.format.number.parse(text)
		if err = errBadCharacter; ok {
			v, loss, err = c.fitNumber(x, t)
		}
	}
	if err != nil && checkRepertoire(text, false) != nil {
		err = errNotUTF8
	}
	return v, loss, err
}
