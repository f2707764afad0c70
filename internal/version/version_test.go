package version

import (
	"runtime/debug"
	"testing"
)

func TestTheStampComesBeforeTheBuildInfo(t *testing.T) {
	built := func(v string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: v}} }
	for _, c := range []struct {
		stamp string
		info  *debug.BuildInfo
		want  string
	}{
		{"v1.2.3", built("v0.1.0"), "v1.2.3"},
		{"", built("v0.1.0"), "v0.1.0"},
		{"", built("(devel)"), "dev"},
		{"", nil, "dev"},
	} {
		if got := choose(c.stamp, c.info); got != c.want {
			t.Errorf("choose(%q, %v) = %q, want %q", c.stamp, c.info, got, c.want)
		}
	}
}
