package bteq

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"ampsim/bynet"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// report lays a result out in lines: titles, dashes, and each value in its column's FORMAT.
type report struct {
	settings
	columns []reportColumn
	emit    func(line []byte) error
	request string
	// page and lines count the pages begun, and the lines on the last.
	page, lines int
	line, value []byte
}

type reportColumn struct {
	t      types.Type
	format *types.Formatter
	// title has an entry for each line.
	title      []string
	width      int
	flushRight bool
}

func newReport(s settings, columns []bynet.Column, rules types.Rules, request string, emit func([]byte) error) (*report, error) {
	r := &report{settings: s, emit: emit, request: request}
	for _, c := range columns {
		format, err := types.NewFormatter(c.Type, rules)
		if err != nil {
			return nil, err
		}
		column := reportColumn{c.Type, format, strings.Split(c.Title, "//"), format.Width(), !c.Type.IsText() && !c.Type.IsBytes()}
		for _, line := range column.title {
			column.width = max(column.width, utf8.RuneCountInString(line))
		}
		r.columns = append(r.columns, column)
	}
	return r, nil
}

// endLine cuts the line to the width, and drops its trailing blanks.
func (r *report) endLine() error {
	line := r.line
	for end, count := 0, 0; len(line) > r.width && end < len(line); count++ {
		if count == r.width {
			line = line[:end]
			break
		}
		_, size := utf8.DecodeRune(line[end:])
		end += size
	}
	r.line, r.lines = r.line[:0], r.lines+1
	return r.emit(bytes.TrimRight(line, " "))
}

func (r *report) pad(count int) {
	for range min(count, r.width) {
		r.line = append(r.line, ' ')
	}
}

// across lays out one text for each column.
func (r *report) across(textOf func(i int) []byte) (err error) {
	for i := range r.columns {
		c, text := &r.columns[i], textOf(i)
		room := c.width - utf8.RuneCount(text)
		if r.sideTitles {
			title := strings.Join(c.title, " ")
			r.pad(r.longestTitle() - utf8.RuneCountInString(title))
			r.line, room = append(append(r.line, title...), ' '), c.format.Width()-utf8.RuneCount(text)
		}
		if c.flushRight {
			r.pad(room)
			room = 0
		}
		r.line = append(r.line, text...)
		if i == len(r.columns)-1 || slices.Contains(r.foldAfter, 0) || slices.Contains(r.foldAfter, i+1) {
			err = cmp.Or(err, r.endLine())
		} else {
			r.pad(room)
			r.line = append(r.line, r.separator...)
		}
	}
	return err
}

// longestTitle is what side titles line up to, where each has a line of its own.
func (r *report) longestTitle() (longest int) {
	for i := 0; i < len(r.columns) && slices.Contains(r.foldAfter, 0); i++ {
		longest = max(longest, utf8.RuneCountInString(strings.Join(r.columns[i].title, " ")))
	}
	return longest
}

func (r *report) centred(text string) (err error) {
	now := time.Now()
	text = strings.NewReplacer("&DATE", now.Format("06/01/02"), "&TIME", now.Format("15:04"), "&PAGE", strconv.Itoa(r.page)).Replace(text)
	for line := range strings.SplitSeq(text, "//") {
		r.pad((r.width - utf8.RuneCountInString(line)) / 2)
		r.line = append(r.line, line...)
		err = cmp.Or(err, r.endLine())
	}
	return cmp.Or(err, r.endLine())
}

func (r *report) beginPage() (err error) {
	if r.page, r.lines = r.page+1, 0; r.heading != "" {
		err = r.centred(r.heading)
	} else if r.paged {
		err = r.centred("&DATE  " + *cmp.Or(r.title, new(strings.Join(strings.Fields(r.request), " "))) + "  Page &PAGE")
	}
	height := 0
	for _, c := range r.columns {
		if strings.Join(c.title, "") != "" && !r.sideTitles {
			height = max(height, len(c.title))
		}
	}
	for above := height; above > 0; above-- {
		err = cmp.Or(err, r.across(func(i int) []byte {
			if title := r.columns[i].title; above <= len(title) {
				return []byte(title[len(title)-above])
			}
			return nil
		}))
	}
	if height == 0 || !r.titleDashes {
		return err
	}
	// The separator does not show among the dashes.
	defer func(separator string) { r.separator = separator }(r.separator)
	r.separator = strings.Repeat(" ", utf8.RuneCountInString(r.separator))
	return cmp.Or(err, r.across(func(i int) []byte { return bytes.Repeat([]byte("-"), r.columns[i].width) }))
}

func (r *report) endPage() error {
	if r.page == 0 || r.footing == "" {
		return nil
	}
	return cmp.Or(r.endLine(), r.centred(r.footing))
}

func (r *report) row(cells row.Row) (err error) {
	if r.page == 0 || r.paged && r.lines >= r.pageLength {
		err = cmp.Or(r.endPage(), r.beginPage())
	}
	return cmp.Or(err, r.across(func(i int) []byte {
		var payload []byte
		if payload, cells = cells.Cut(); payload == nil {
			return []byte(r.null)
		}
		c := &r.columns[i]
		if c.t.IsText() && c.t.Format == "" { // padding it to a long VARCHAR's width would be work for nothing
			return payload
		}
		r.value = c.format.Append(r.value[:0], types.Decode(c.t, payload))
		return r.value
	}))
}
