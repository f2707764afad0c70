package survey

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"attune.io/attune/pkg/cli/internal/session"
)

func TestAScanTakesAPriceHoweverItsPathIsSpelled(t *testing.T) {
	for _, prefix := range []string{"", " ", ".", "spec.", ".spec."} {
		var template Template
		if err := template.Set(prefix + "costPricing.cpuPerCoreHour = $0.04"); err != nil || template.pricing.CPUPerCoreHour != "0.04" {
			t.Errorf("after %q the price is %q (%v)", prefix, template.pricing.CPUPerCoreHour, err)
		}
	}
}

func FuzzAScansSettingIsTakenOrRefusedByName(f *testing.F) {
	for _, assignment := range []string{
		" spec.costPricing.cpuPerCoreHour = $0.04", "costPricing.=1", "targetRef.name=web", ".spec.targetRef.name=web", "cpu.overhead=50",
	} {
		f.Add(assignment)
	}
	f.Fuzz(func(t *testing.T, assignment string) {
		var template Template
		if err := template.Set(assignment); err != nil {
			if !strings.HasPrefix(err.Error(), "--set ") {
				t.Fatalf("the error does not name the flag: %v", err)
			}
			return
		}
		if target := template.Policy.Spec.TargetRef; !reflect.ValueOf(target).IsZero() {
			t.Fatalf("the scan is given the target %+v, which it would ignore", target)
		}
		if err := template.Check(); err != nil && !errors.As(err, new(*session.Problem)) {
			t.Fatalf("the refusal is not one for a user: %v", err)
		}
	})
}
