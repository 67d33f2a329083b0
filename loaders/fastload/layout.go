package fastload

import (
	"cmp"
	"context"

	"ampsim/internal/record"
)

func (c setRecord) run(_ context.Context, in *interpreter) error {
	if in.format != nil || in.defined.fields != nil {
		return misused("SET RECORD comes once, before the fields are defined.", "Keep one SET RECORD, and put it before DEFINE.")
	}
	in.format = &c
	if c.layout.Format != record.VarText {
		in.log.message("Now set to read '%s' records", c.layout.Format)
		return nil
	}
	in.log.message("Now set to read 'Variable-Length Text' records")
	in.log.message("Delimiter character(s) is set to '%s'", cmp.Or(c.layout.Delimiter, "|"))
	return nil
}

func (c define) run(_ context.Context, in *interpreter) error {
	in.defined.fields = append(in.defined.fields, c.fields...)
	in.defined.source = cmp.Or(c.source, in.defined.source)
	if c.fields != nil {
		if err := in.layout().Validate(); err != nil {
			return misuse{refusal(err)}
		}
	}
	in.log.message("FDL4803 DEFINE statement processed")
	return nil
}

func (clearDefinitions) run(_ context.Context, in *interpreter) error {
	in.defined, in.described = define{}, nil
	in.log.message("Warning: All previous column and file definitions cleared")
	return nil
}

func (c pickRecords) run(_ context.Context, in *interpreter) error {
	in.records = pickRecords{cmp.Or(c.first, in.records.first), cmp.Or(c.last, in.records.last)}
	if c.first > 0 {
		in.log.message("Starting record number set to  : %d", c.first)
	}
	if c.last > 0 {
		in.log.message("Ending record number set to    : %d", c.last)
	}
	return nil
}

func (accessModule) run(_ context.Context, in *interpreter) error {
	in.log.message("Named pipes are read directly, so the access module and its options are not needed")
	return nil
}

// layout returns the record layout as the commands so far describe it.
func (in *interpreter) layout() record.Layout {
	layout := in.recordFormat().layout
	layout.Charset = *cmp.Or(in.options.charset, &in.charset.charset)
	layout.ANSIDate = in.dateForm.ansi
	layout.Indicators = in.begun != nil && in.begun.indicators
	layout.Fields = in.defined.fields
	if layout.Fields == nil && in.described != nil {
		layout.Fields = record.FieldsOf(in.described, layout)
	}
	return layout
}

func (in *interpreter) recordFormat() *setRecord { return cmp.Or(in.format, &setRecord{}) }
