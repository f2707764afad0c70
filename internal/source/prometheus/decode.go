package prometheus

import (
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
}

// point is a sample as sent: Unix seconds, and a value that may be NaN.
type point = usage.Point

// visitor receives one series. Both arguments are reused after it returns.
type visitor func(labels map[string]string, points []point) error

var (
	errCutShort      = errors.New("the JSON ends early")
	errMalformed     = errors.New("the JSON is not a query result")
	errTooManySeries = errors.New("the result is over the series cap")
)

const bufferSize = 32 << 10

// decoder streams a response through reused buffers, where decoding into
// model.Matrix would hold its text, and every point of a week twice.
type decoder struct {
	body   io.Reader
	hitEOF bool
	in     *jsoniter.Iterator
	visit  visitor
	labels map[string]string
	points []point
	err    error
}

// decode reads a matrix, vector or scalar result. If it fails, what was visited
// so far must be thrown away.
func decode(body io.Reader, visit visitor) (responseMeta, error) {
	d := &decoder{body: body, visit: visit, labels: map[string]string{}}
	d.in = jsoniter.Parse(jsoniter.ConfigDefault, d, bufferSize)
	var answer responseMeta
	d.fields(func(name string) { d.metaField(name, &answer) })
	switch {
	case d.err != nil:
		return answer, d.err
	case d.in.Error == nil:
		return answer, nil
	case d.hitEOF:
		return answer, errCutShort
	}
	// The parser's own message quotes the body.
	return answer, errMalformed
}

// Read feeds the parser, and notes if it wanted more than there was.
func (d *decoder) Read(into []byte) (int, error) {
	n, err := d.body.Read(into)
	d.hitEOF = d.hitEOF || n == 0 && err != nil && d.in.Error == nil
	return n, err
}

func (d *decoder) ok() bool { return d.err == nil && d.in.Error == nil }

func (d *decoder) fields(read func(name string)) {
	d.in.ReadMapCB(func(_ *jsoniter.Iterator, name string) bool {
		read(name)
		return d.ok()
	})
}

func (d *decoder) metaField(name string, into *responseMeta) {
	switch name {
	case "status":
		into.status = d.in.ReadString()
	case "errorType":
		into.errorType = d.in.ReadString()
	case "error":
		into.errorText = d.in.ReadString()
	case "isPartial":
		into.partial = d.in.ReadBool()
	case "warnings":
		for d.ok() && d.in.ReadArray() {
			into.warnings = append(into.warnings, d.in.ReadString())
		}
	case "data":
		d.fields(func(name string) { d.dataField(name, into) })
	default:
		d.in.Skip()
	}
}

func (d *decoder) dataField(name string, into *responseMeta) {
	switch name {
	case "result":
		into.hasData = true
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
				d.err = d.visit(d.labels, d.points)
			}
			if isScalar {
				return
			}
		}
	case "storageRetention":
		into.retention = d.in.ReadString()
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
