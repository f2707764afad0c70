package datadog

import (
	"slices"
	"testing"
	"time"

	"attune.io/attune/internal/usage"
)

const whole = `{"status":"ok","series":[{"interval":60,"tag_set":["pod_name:a","kube_cluster_name:N/A"],"pointlist":[[60000.0,1e9],[120000.0,null],[180000.0]]}]}`

func TestABodyCutAnywhereIsNeverAnAnswer(t *testing.T) {
	for n := 1; n < len(whole); n++ {
		if _, failure := decode([]byte(whole[:n])); failure == nil || failure.Cause != usage.CauseTruncated {
			t.Errorf("%s: got %v", whole[:n], failure)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, body := range []string{whole, `{"errors":["Forbidden"]}`, `{"status":"ok","series":[null,{"pointlist":[null,[1e308,-1e308]]}]}`, "<html>"} {
		f.Add([]byte(body))
	}
	ticks := usage.Range{First: 1, Last: 20, Step: time.Minute}
	f.Fuzz(func(t *testing.T, body []byte) {
		found, failure := decode(body)
		if failure != nil && (found != nil || failure.Fix == "") {
			t.Errorf("got %v with %+v", found, failure)
		}
		for _, one := range found {
			one.widened(ticks.Step)
			s, _ := usage.OnGrid(new(Source).containerOf(&one).id(usage.CPU), one.buckets(1e9), ticks)
			if len(s.Values) > 0 && (s.First < ticks.First || s.Last() > ticks.Last || slices.Min(s.Values) < usage.Gap) {
				t.Errorf("off the grid: %+v", s)
			}
		}
	})
}
