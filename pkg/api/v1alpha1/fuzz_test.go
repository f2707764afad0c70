package v1alpha1

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/size"
)

func FuzzDuration(f *testing.F) {
	for _, text := range []string{"0", "90s", " 1d12h ", "2.5w", "1h0.0005s", "15000w15000w", "-1h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		length, err := Duration(text).Parse()
		if err != nil {
			return
		}
		if again, err := DurationOf(length).Parse(); err != nil || length < 0 || again != length.Truncate(time.Millisecond) {
			t.Fatalf("%s is formatted as %q, which gives %s (%v)", length, DurationOf(length), again, err)
		}
		if standard, err := time.ParseDuration(strings.TrimSpace(text)); !strings.ContainsAny(text, "dw") && (err != nil || standard != length) {
			t.Fatalf("got %s, and Go reads %s (%v)", length, standard, err)
		}
	})
}

func FuzzSize(f *testing.F) {
	f.Add(`{"cpuRequest":"480m","memoryRequest":"1.1Gi","cpuLimit":2,"memoryLimit":null}`)
	f.Add(`{"cpuRequest":"-1","memoryRequest":"9e99"}`)
	// Kubernetes' own parser works on these for minutes.
	f.Add(`{"cpuRequest":"1e-999999999"}`)
	f.Add(`{"memoryLimit":1e999999999}`)
	f.Fuzz(func(t *testing.T, text string) {
		var read, again Size
		if json.Unmarshal([]byte(text), &read) != nil {
			return
		}
		for _, r := range size.Resources {
			if min(read.Request(r), read.Limit(r)) < 0 || max(read.Request(r), read.Limit(r)) > size.Max {
				t.Fatalf("%#v is out of range", read)
			}
		}
		written, err := json.Marshal(read)
		if err != nil || json.Unmarshal(written, &again) != nil || again != read {
			t.Fatalf("%#v is written as %s, which gives %#v", read, written, again)
		}
	})
}
