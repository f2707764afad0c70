package prometheus

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"

	jsoniter "github.com/json-iterator/go"

	"attune.io/attune/internal/usage"
)

// responseMeta is what a response holds besides its series.
type responseMeta struct {
	status, errorType, errorText string
	warnings                     []string
	// partial is VictoriaMetrics' isPartial.
	partial   bool
	hasData   bool
	retention string
	// firstByte is the body's first character, white space aside.
	firstByte []byte
	// readErr is the error that broke the body off.
	readErr error
}

// point is a sample as sent: Unix seconds, and a value that may be NaN.
type point = usage.Point

// visitor receives one series, and returns about how many bytes of it it keeps.
// Both arguments are reused after it returns.
type visitor func(labels map[string]string, points []point) (kept int, err error)

func ignoreSeries(map[string]string, []point) (kept int, err error) { return 0, nil }

var (
	errCutShort      = errors.New("the JSON ends early")
	errMalformed     = errors.New("the JSON is not a query result")
	errTooManySeries = errors.New("the result is over the series cap")
)

const (
	bufferSize = 32 << 10
	// growth is about the most memory that a byte of JSON becomes.
	growth = 6
	// The memory that is kept for a point, for a value on the grid, and for a series without either.
	pointBytes, valueBytes, seriesBytes = 16, 8, 256
)

// decoder streams a response through reused buffers, where decoding into
// model.Matrix would hold its text, and every point of a week twice.
type decoder struct {
	body   io.Reader
	hold   func(bytes int) error
	hitEOF bool
	// held is charged for the text since the last whole series.
	held   int
	meta   responseMeta
	in     *jsoniter.Iterator
	visit  visitor
	labels map[string]string
	points []point
	err    error
}

// decode reads a matrix, vector or scalar result. If it fails, what was visited
// so far must be thrown away. hold is told of the memory that it takes and frees.
func decode(body io.Reader, hold func(bytes int) error, visit visitor) (responseMeta, error) {
	d := &decoder{body: body, hold: hold, visit: visit, labels: map[string]string{}}
	d.in = jsoniter.Parse(jsoniter.ConfigDefault, d, bufferSize)
	d.fields(d.metaField)
	switch {
	case d.err != nil:
		return d.meta, d.err
	case d.in.Error == nil:
		// Reading to the end frees the connection, and shows if it broke.
		_, _ = io.Copy(io.Discard, d)
		return d.meta, nil
	case d.hitEOF:
		return d.meta, errCutShort
	}
	// The parser's own message quotes the body.
	return d.meta, errMalformed
}

// Read feeds the parser. It notes how the body began and ended, and whether the
// parser wanted more than there was.
func (d *decoder) Read(into []byte) (int, error) {
	n, err := d.body.Read(into)
	d.held += growth * n
	if over := d.hold(growth * n); over != nil {
		n, err = 0, over
	}
	d.hitEOF = d.hitEOF || n == 0 && err != nil && d.in.Error == nil
	if text := bytes.TrimSpace(into[:n]); d.meta.firstByte == nil && len(text) > 0 {
		d.meta.firstByte = []byte{text[0]}
	}
	if d.meta.readErr == nil && !errors.Is(err, io.EOF) {
		d.meta.readErr = err
	}
	return n, err
}

func (d *decoder) ok() bool { return d.err == nil && d.in.Error == nil }

func (d *decoder) fields(read func(name string)) {
	d.in.ReadMapCB(func(_ *jsoniter.Iterator, name string) bool {
		read(name)
		return d.ok()
	})
}

func (d *decoder) metaField(name string) {
	switch name {
	case "status":
		d.meta.status = d.in.ReadString()
	case "errorType":
		d.meta.errorType = d.in.ReadString()
	case "error":
		d.errorField()
	case "isPartial":
		d.meta.partial = d.in.ReadBool()
	case "warnings":
		for d.ok() && d.in.ReadArray() {
			d.meta.warnings = append(d.meta.warnings, d.in.ReadString())
		}
		// They are kept, so no later series gives their memory back.
		d.held = 0
	case "data":
		d.fields(d.dataField)
	default:
		d.in.Skip()
	}
}

// errorField takes Prometheus's string, or the object of Google's APIs.
func (d *decoder) errorField() {
	if d.in.WhatIsNext() != jsoniter.ObjectValue {
		d.meta.errorText = d.in.ReadString()
		return
	}
	d.meta.status = "error"
	d.fields(func(name string) {
		switch name {
		case "message":
			d.meta.errorText = d.in.ReadString()
		case "status":
			d.meta.errorType = d.in.ReadString()
		default:
			d.in.Skip()
		}
	})
}

func (d *decoder) dataField(name string) {
	switch name {
	case "result":
		d.meta.hasData = true
		for d.ok() && d.in.ReadArray() {
			clear(d.labels)
			d.points = d.points[:0]
			isScalar := d.in.WhatIsNext() == jsoniter.NumberValue
			if isScalar {
				d.restOfPoint()
			} else {
				d.fields(d.seriesField)
			}
			if d.ok() {
				kept, err := d.visit(d.labels, d.points)
				d.err, d.held = cmp.Or(err, d.hold(kept-d.held)), 0
			}
			if isScalar {
				return
			}
		}
	case "storageRetention":
		d.meta.retention = d.in.ReadString()
	default:
		d.in.Skip()
	}
}

func (d *decoder) seriesField(name string) {
	switch name {
	case "metric":
		d.fields(func(label string) { d.labels[label] = d.in.ReadString() })
	case "value":
		d.point()
	case "values":
		for d.ok() && d.in.ReadArray() {
			d.point()
		}
	default:
		d.in.Skip()
	}
}

func (d *decoder) point() {
	d.expect(d.in.ReadArray())
	d.restOfPoint()
}

// restOfPoint reads `1700000000,"0.2"]`.
func (d *decoder) restOfPoint() {
	at := d.in.ReadFloat64()
	d.expect(d.in.ReadArray())
	value, err := strconv.ParseFloat(string(d.in.ReadStringAsSlice()), 64)
	d.expect(err == nil && !d.in.ReadArray())
	d.points = append(d.points, point{At: at, Value: value})
}

func (d *decoder) expect(holds bool) {
	if !holds && d.in.Error == nil {
		d.in.Error = errMalformed
	}
}
