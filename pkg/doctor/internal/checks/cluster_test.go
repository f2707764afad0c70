package checks

import (
	"strings"
	"testing"

	"attune.io/attune/internal/workload"
)

func TestTheCgroupWarningSaysWhereTheKubeletRefusesV1(t *testing.T) {
	for minor, want := range map[int]bool{34: false, 35: true} {
		if cause := unknownCgroup(workload.Cluster{Minor: minor}).Cause; strings.Contains(cause, "failCgroupV1") != want {
			t.Errorf("1.%d gives %q", minor, cause)
		}
	}
}
