package doctor_test

import (
	"fmt"

	"attune.io/attune/pkg/doctor"
)

func (s *scene) awaitResizesSkipped() {
	s.t.Helper()
	s.await("no check on resizes passes", func(report *doctor.Report) error {
		for _, c := range report.Checks {
			if c.Group == "Resizes" && c.Status == doctor.StatusPass {
				return fmt.Errorf("%s", describe(c))
			}
		}
		if c := checkOf(report, "revert-rate"); c.Status != doctor.StatusSkip || c.Message != "there is no agent" {
			return fmt.Errorf("%s", describe(c))
		}
		return nil
	})
}
