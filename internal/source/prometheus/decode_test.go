package prometheus

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"attune.io/attune/internal/usage"
)

const matrix = `{"status":"success","data":{"resultType":"matrix","result":[` +
	`{"metric":{"pod":"a\u002d1"},"values":[[60,"0.25"],[120.5,"NaN"]]},` +
	`{"values":[[180,"+Inf"]],"histograms":[[1,{"count":"1"}]],"metric":{}}],"stats":{"a":[1.5]}},"warnings":["w"]}`

var bodies = map[string]string{
	matrix: "map[pod:a-1] [{60 0.25} {120.5 NaN}];map[] [{180 +Inf}];",
	`{"data":{"result":[{"metric":{"a":"b"},"value":[1,"2e3"]}],"resultType":"vector"},"status":"success"}`: "map[a:b] [{1 2000}];",
	`{ "status" : "success", "data" : { "resultType" : "scalar", "result" : [ 1.5 , "-1" ] } }`:             "map[] [{1.5 -1}];",
	`{"status":"success","data":{"resultType":"matrix","result":null},"warnings":null}`:                     "",
}

func unbounded(int) error { return nil }

func TestEachResultTypeIsRead(t *testing.T) {
	for body, want := range bodies {
		got := ""
		answer, err := decode(iotest.OneByteReader(strings.NewReader(body)), unbounded, func(labels map[string]string, points []point) (int, error) {
			got += fmt.Sprint(labels, points, ";")
			return 0, nil
		})
		if failure := checkResponse(http.StatusOK, []byte(body), answer, err); failure != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", body, got, failure, want)
		}
	}
}

func TestABodyCutAnywhereIsCutShort(t *testing.T) {
	for end := 1; end < len(matrix); end++ {
		if _, err := decode(strings.NewReader(matrix[:end]), unbounded, ignoreSeries); !errors.Is(err, errCutShort) {
			t.Errorf("%s: got %v", matrix[:end], err)
		}
	}
}

func TestPointsLandOnTheGridInAnyOrder(t *testing.T) {
	ticks := usage.Range{First: 2, Last: 9, Step: time.Minute}
	got, nonFinite := usage.OnGrid(usage.SeriesID{Signal: usage.CPU},
		[]point{
			{At: 360, Value: 0.4000000001}, {At: 60, Value: 9}, {At: 180.2, Value: 0.1}, {At: 180, Value: 0.05},
			{At: 240, Value: math.Inf(1)}, {At: 300, Value: -1}, {At: 600, Value: 9},
		}, ticks)
	if want := []int64{100, usage.Gap, 0, 400}; got.First != 3 || !slices.Equal(got.Values, want) || !nonFinite {
		t.Errorf("got %+v (non-finite: %v), want %v from tick 3", got, nonFinite, want)
	}
}

func FuzzDecode(f *testing.F) {
	for body := range bodies {
		f.Add([]byte(body))
	}
	f.Add([]byte(`{"status":"error","errorType":"execution","error":"too many samples","isPartial":true}`))
	ticks := usage.Range{First: 1, Last: 20, Step: time.Minute}
	f.Fuzz(func(t *testing.T, body []byte) {
		answer, err := decode(bytes.NewReader(body), unbounded, func(_ map[string]string, points []point) (int, error) {
			s, _ := usage.OnGrid(usage.SeriesID{}, points, ticks)
			if len(s.Values) > 0 && (s.First < ticks.First || s.Last() > ticks.Last || slices.Min(s.Values) < usage.Gap) {
				t.Errorf("off the grid: %+v", s)
			}
			return 0, nil
		})
		if checkResponse(http.StatusOK, body, answer, err) == nil && err != nil {
			t.Errorf("accepted despite %v", err)
		}
		if dataWarnings := dataWarnings(answer); len(dataWarnings) > maxWarnings {
			t.Errorf("%d warnings", len(dataWarnings))
		}
	})
}
