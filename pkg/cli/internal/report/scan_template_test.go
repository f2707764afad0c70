package report

import "testing"

func TestAScanTakesAPriceHoweverItsPathIsSpelled(t *testing.T) {
	for _, prefix := range []string{"", " ", ".", "spec.", ".spec."} {
		var template ScanTemplate
		if err := template.Set(prefix + "costPricing.cpuPerCoreHour = $0.04"); err != nil || template.pricing.CPUPerCoreHour != "0.04" {
			t.Errorf("after %q the price is %q (%v)", prefix, template.pricing.CPUPerCoreHour, err)
		}
	}
}
