package doctor_test

import (
	"slices"
	"sync"
	"testing"

	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

const (
	fail = doctor.StatusFail
	warn = doctor.StatusWarn
	// rowsAtOnce exceeds the cores, since a row mostly waits.
	rowsAtOnce = 8
)

func namespaceFaults() []fault {
	return slices.Concat(accessFaults, admissionFaults, resizeFaults, alertFaults, metricsFaults, policyFaults, gitOpsFaults, templateAndHPAFaults, watchFaults, ownerFaults)
}

func TestFaults(t *testing.T) {
	t.Parallel()
	shared := sandbox.Shared(t)
	var rows sync.WaitGroup
	slots := make(chan struct{}, rowsAtOnce)
	for _, f := range namespaceFaults() {
		slots <- struct{}{}
		rows.Go(func() {
			defer func() { <-slots }()
			t.Run(f.name, func(t *testing.T) { f.play(newScene(t, shared)) })
		})
	}
	rows.Wait()
}

func TestEveryCheckHasAFault(t *testing.T) {
	t.Parallel()
	s := newScene(t, sandbox.Shared(t))
	report, err := doctor.Run(t.Context(), s.config, s.Sandbox.Client, s.options)
	s.must(err)
	all := slices.Concat(namespaceFaults(), webhookFaults, priceFaults, clusterFaults, permissionFaults, scrapeFaults, upkeepFaults, clusterPolicyFaults)
	for _, c := range report.Checks {
		if !slices.ContainsFunc(all, func(f fault) bool { return f.check == c.ID }) {
			t.Errorf("no row seeds a fault for %s", c.ID)
		}
	}
}
