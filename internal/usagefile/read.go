// Package usagefile reads one container's usage from CSV, as exports and
// spreadsheets write it.
package usagefile

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes limits a file, before and after it is decompressed.
const MaxBytes = 64 << 20

// Row is one line of usage. It covers the time since the row before.
type Row struct {
	At time.Time
	// CPU is in millicores and Memory in bytes. An empty cell is usage.Gap.
	CPU, Memory int64
}

// Read returns a file's rows in the order of their times. The file may be gzipped.
func Read(file io.Reader) ([]Row, error) {
	content, err := decode(file)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content), "\n")
	layout, err := findHeader(lines)
	if err != nil {
		return nil, err
	}
	rows, err := layout.readRows(strings.Join(lines[layout.line:], "\n"))
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("there are no rows under the header on line %d", layout.line)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return a.At.Compare(b.At) })
	return rows, nil
}

func decode(file io.Reader) (string, error) {
	content, err := readBounded(file)
	if err == nil && bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		content, err = decompress(content)
	}
	if err != nil {
		return "", err
	}
	if bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		return "", errors.New("it is a zip archive or a workbook; save the sheet as CSV")
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return string(content), err
}

var errTooLarge = fmt.Errorf("it holds more than %d MiB; export a shorter time, or longer steps", MaxBytes>>20)

func readBounded(file io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if len(content) > MaxBytes {
		return nil, errTooLarge
	}
	return content, err
}

func decompress(packed []byte) (content []byte, err error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		content, err = readBounded(unpacked)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("its gzip data is damaged or cut short (%w); copy it again", err)
	}
	return content, err
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.ReuseRecord = separator, '#', -1, true
	// With tabs, trimming would swallow an empty cell.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (l *layout) readRows(body string) ([]Row, error) {
	var rows []Row
	for reader := newCSVReader(body, l.separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if malformed, is := errors.AsType[*csv.ParseError](err); is {
			return nil, fmt.Errorf("line %d: %w; close or remove the quote", l.line+malformed.StartLine, malformed.Err)
		}
		if err != nil {
			return nil, err
		}
		if cells = trimmed(cells); len(cells) == 0 || l.repeatsHeader(cells) {
			continue
		}
		row, err := l.parseRow(cells)
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", l.line+line, err)
		}
		rows = append(rows, row)
	}
}

// trimmed takes the space off each cell, and the empty cells off the end.
func trimmed(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
