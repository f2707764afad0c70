package checks

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/doctor/internal/check"
)

func TestTheListCanBeRun(t *testing.T) {
	if err := check.Validate(All); err != nil {
		t.Error(err)
	}
}

func TestTheTroubleshootingPageHasOneEntryPerCheck(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed, documented []string
	for _, c := range All {
		listed = append(listed, string(c.ID))
	}
	for _, entry := range regexp.MustCompile(`(?m)^### (.*)\n\n[^#\n]`).FindAllSubmatch(page, -1) {
		documented = append(documented, string(entry[1]))
	}
	slices.Sort(listed)
	slices.Sort(documented)
	if diff := cmp.Diff(listed, documented); diff != "" {
		t.Errorf("-checks +entries:\n%s", diff)
	}
}

func TestTheCatalogueNamesOnlyChecksThatExist(t *testing.T) {
	for _, id := range []verdict.Check{
		verdict.CheckFrozen, verdict.CheckStartupBoost, verdict.CheckOOMBump, verdict.CheckPodsDeferred, verdict.CheckPodsInfeasible,
		verdict.CheckPools, verdict.CheckHarm, verdict.CheckEditWar, verdict.CheckSynced, verdict.CheckTemplateWrites, verdict.CheckHPATargets,
	} {
		if !slices.ContainsFunc(All, func(c check.Check) bool { return c.ID == check.ID(id) }) {
			t.Errorf("there is no check %s", id)
		}
	}
}
