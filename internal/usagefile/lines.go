package usagefile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes limits a row, with the line breaks in its quoted cells.
const maxRowBytes = 256 << 10

var (
	errTooLarge = fmt.Errorf("it holds more than %d MiB; export a shorter time, or longer steps", MaxBytes>>20)
	errLongRow  = fmt.Errorf("the row is longer than %d KiB; give each sample a line of its own", maxRowBytes>>10)
)

// lines reads a file one line at a time, so that only its rows take memory.
type lines struct {
	*bufio.Scanner

	// number is that of the last line read, counted from 1.
	number int
}

func openLines(file io.Reader) (*lines, error) {
	content := bufio.NewReader(&bounded{Reader: file})
	if startsWith(content, "\x1f\x8b") {
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return nil, damaged(err)
		}
		content = bufio.NewReader(&bounded{Reader: unpacking{unpacked}})
	}
	if startsWith(content, "PK\x03\x04") {
		return nil, errors.New("it is a zip archive or a workbook; save the sheet as CSV")
	}
	l := &lines{Scanner: bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(unicode.UTF8.NewDecoder())))}
	l.Buffer(nil, maxRowBytes)
	l.Split(l.cut)
	return l, nil
}

func startsWith(content *bufio.Reader, magic string) bool {
	start, _ := content.Peek(len(magic))
	return string(start) == magic
}

// cut ends a line at LF, CRLF or CR. What a failed read left behind is no line.
func (l *lines) cut(data []byte, atEOF bool) (advance int, line []byte, err error) {
	// A run of empty lines is taken as one. A CR at its end may be half of a CRLF.
	if run := bytes.TrimSuffix(data[:len(data)-len(bytes.TrimLeft(data, "\r\n"))], []byte("\r")); len(run) > 0 {
		l.number += len(run) - bytes.Count(run, []byte("\r\n")) - 1
		return len(run), data[:0], nil
	}
	switch i := bytes.IndexAny(data, "\r\n"); {
	case i >= 0 && bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	case i >= 0 && (data[i] == '\n' || i+1 < len(data) || atEOF):
		return i + 1, data[:i], nil
	case atEOF && len(data) > 0 && l.Err() == nil:
		return len(data), data, nil
	}
	return 0, nil, nil
}

// next is false at the end, and after a failure.
func (l *lines) next() bool {
	if !l.Scan() {
		return false
	}
	l.number++
	return true
}

func (l *lines) failure() error {
	if errors.Is(l.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w", l.number+1, errLongRow)
	}
	return l.Err()
}

// row returns the last line, and those that follow while one of its quotes is open.
func (l *lines) row() string {
	var row strings.Builder
	for quotes, first := 0, l.number; ; row.WriteByte('\n') {
		row.Write(l.Bytes())
		if quotes += bytes.Count(l.Bytes(), []byte(`"`)); quotes%2 == 0 || row.Len()+l.number-first > maxRowBytes || !l.next() {
			return row.String()
		}
	}
}

// bounded fails once it has given more than MaxBytes.
type bounded struct {
	io.Reader

	given int
}

func (b *bounded) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if b.given += n; b.given > MaxBytes {
		return 0, errTooLarge
	}
	return n, err
}

// unpacking words the errors of gzip.
type unpacking struct{ io.Reader }

func (u unpacking) Read(into []byte) (int, error) {
	n, err := u.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errTooLarge) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	return fmt.Errorf("its gzip data is damaged or cut short (%w); copy it again", err)
}

// splitter cuts rows into cells, with one buffer for all of them.
type splitter struct {
	row strings.Reader
	csv *csv.Reader
}

func newSplitter(separator rune) *splitter {
	s := &splitter{}
	s.csv = csv.NewReader(&s.row)
	s.csv.Comma, s.csv.FieldsPerRecord, s.csv.ReuseRecord = separator, -1, true
	// With tabs, trimming would swallow an empty cell.
	s.csv.TrimLeadingSpace = separator != '\t'
	return s
}

// cells takes the space off each cell, and the empty cells off the end.
func (s *splitter) cells(row string) ([]string, error) {
	s.row.Reset(row)
	cells, err := s.csv.Read()
	if malformed, is := errors.AsType[*csv.ParseError](err); is {
		return nil, fmt.Errorf("%w; close or remove the quote", malformed.Err)
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}
