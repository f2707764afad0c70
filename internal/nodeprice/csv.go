package nodeprice

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 50

var errNoHeader = errors.New("it has no header that names the columns instanceType and perHour; add one, or write a YAML list with those keys")

// header says how a sheet is laid out.
type header struct {
	separator rune
	// columns is by field, and -1 for one that the sheet lacks.
	columns [fields]int
	width   int
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	// With tabs, trimming would swallow an empty cell.
	r.Comma, r.Comment, r.FieldsPerRecord, r.TrimLeadingSpace = separator, '#', -1, separator != '\t'
	return r
}

// headerIn returns nil for a line that is no header.
func headerIn(line string) (*header, error) {
	for _, separator := range ",;\t|" {
		cells, _ := newReader(line, separator).Read() // a line that is not CSV is no header
		h, twice := &header{separator, [fields]int{-1, -1, -1}, len(cells)}, error(nil)
		for column, cell := range cells {
			if field, known := fieldOf(cell); known && h.columns[field] >= 0 {
				twice = fmt.Errorf("the columns %.70q and %.70q mean the same; remove one", cells[h.columns[field]], cell)
			} else if known {
				h.columns[field] = column
			}
		}
		if h.columns[instanceType] >= 0 && h.columns[perHour] >= 0 {
			return h, twice
		}
	}
	return nil, nil
}

func readCSV(content string) ([]entry, error) {
	for line := 1; content != "" && line <= maxTitleLines; line++ {
		var first string
		first, content, _ = strings.Cut(content, "\n")
		if h, err := headerIn(first); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		} else if h != nil {
			return h.read(content, line)
		}
	}
	return nil, errNoHeader
}

// read takes the rows below a header.
func (h *header) read(rows string, headerLine int) (entries []entry, _ error) {
	for r := newReader(rows, h.separator); ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if malformed, is := errors.AsType[*csv.ParseError](err); is {
			return nil, fmt.Errorf("line %d: %w; close or remove the quote", headerLine+malformed.StartLine, malformed.Err)
		}
		line, _ := r.FieldPos(0)
		e, filled := entry{line: headerLine + line}, func(cell string) bool { return strings.TrimSpace(cell) != "" }
		if slices.ContainsFunc(cells[min(h.width, len(cells)):], filled) {
			return nil, fmt.Errorf("line %d: it has more cells than the header; write a price with a decimal point, or put it in quotes", e.line)
		}
		for field, column := range h.columns {
			if column >= 0 && column < len(cells) {
				e.cells[field] = cells[column]
			}
		}
		// Files that were joined repeat their header.
		if _, repeated := fieldOf(e.cells[perHour]); !repeated && slices.ContainsFunc(cells, filled) {
			entries = append(entries, e)
		}
	}
}
