package backtest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
)

func FuzzRequestsAndLimits(f *testing.F) {
	f.Add("cpu=500m,memory=1Gi", "memory=2Gi")
	f.Add(" CPU = 0.5 ,,memory=1e9", "cpu=100m")
	f.Add("cpu=1e-999999999", "")
	f.Fuzz(func(t *testing.T, requests, limits string) {
		s, err := parseSize(requests, limits)
		if err != nil && !strings.HasPrefix(err.Error(), "--") {
			t.Fatalf("the error names no flag: %v", err)
		}
		if err != nil || s == (v1alpha1.Size{}) {
			return
		}
		if s.CPULimit > 0 && s.CPULimit < s.CPURequest || s.MemoryLimit > 0 && s.MemoryLimit < s.MemoryRequest {
			t.Fatalf("%+v was accepted", s)
		}
		if again, err := parseSize(fmt.Sprintf("cpu=%s,memory=%s", s.CPURequest, s.MemoryRequest), limits); err != nil || again != s {
			t.Fatalf("%+v is read back as %+v (%v)", s, again, err)
		}
	})
}

func FuzzSince(f *testing.F) {
	for _, typed := range []string{"", "30d", " 1.5w ", "59m", "2026-03-01 09:00", "99999999999w"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		_, historyErr := cmdline.ParseMoment("since", typed)
		length, err := parseReplayed(typed)
		if err != nil && !strings.HasPrefix(err.Error(), "--since ") {
			t.Fatalf("the error names no flag: %v", err)
		}
		if err == nil && (historyErr != nil || typed != "" && (length < time.Hour || length > longestSince)) {
			t.Fatalf("backtest takes it as %s, and history says %v", length, historyErr)
		}
	})
}
