package v1alpha1

import (
	"encoding/json"
	"testing"
	"time"
)

func TestDurationsParseAndFormat(t *testing.T) {
	for _, c := range []struct {
		text, formatted Duration
		length          time.Duration
	}{
		{"0", "0s", 0},
		{"90s", "1m30s", 90 * time.Second},
		{"1h0m0s", "1h", time.Hour},
		{"1500ms", "1s500ms", 1500 * time.Millisecond},
		{"1d12h", "36h", 36 * time.Hour},
		{"2.5d", "2d12h", 60 * time.Hour},
		{" 168h ", "7d", 168 * time.Hour},
		{"2w", "14d", 336 * time.Hour},
	} {
		if length, err := c.text.Parse(); err != nil || length != c.length || DurationOf(length) != c.formatted {
			t.Errorf("%q gives %s, formatted %q (%v)", c.text, length, DurationOf(length), err)
		}
	}
	for _, text := range []Duration{"", "7", "-1h", "1y", "7 d", "1..5h", "20000w", "15000w15000w", "99999999999999999999s"} {
		if length, err := text.Parse(); err == nil {
			t.Errorf("%q gives %s", text, length)
		}
	}
}

func TestAnyValueDecodesAndIsJudgedLater(t *testing.T) {
	for raw, want := range map[string]string{
		`"1.5"`: "1.5", `20`: "20", `0.5`: "0.5", `null`: "", `true`: "true", `{"a":1}`: `{"a":1}`, `"1e999999999"`: "1e999999999",
	} {
		var got struct {
			A Decimal
			B Duration
			C Quantity
		}
		err := json.Unmarshal([]byte(`{"A":`+raw+`,"B":`+raw+`,"C":`+raw+`}`), &got)
		if err != nil || string(got.A) != want || string(got.B) != want || string(got.C) != want {
			t.Errorf("%s gives %+v (%v)", raw, got, err)
		}
	}
	for text, valid := range map[Quantity]bool{"129e6": true, "1.1Gi": true, "1e999999999": false, "1e1.5": false, "2GB": false} {
		if _, err := text.Parse(); (err == nil) != valid {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
