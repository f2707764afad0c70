package tenancy

import "testing"

func TestOnlyAListedHostAndPathIsAllowed(t *testing.T) {
	rules := Rules{Hosts: []string{"metrics.acme-infra.test", "*.stores.test:9091/team/"}}
	for address, want := range map[string]bool{
		"https://metrics.acme-infra.test":            true,
		"https://Metrics.ACME-infra.test.:443/any":   true,
		"https://eu.stores.test:9091/team":           true,
		"https://eu.stores.test:9091/team/shop/":     true,
		"http://metrics.acme-infra.test":             false,
		"https://metrics.acme-infra.test:8443":       false,
		"https://metrics.acme-infra.test.other.test": false,
		"https://me@metrics.acme-infra.test":         false,
		"https://metrics.acme-infra.test?tenant=b":   false,
		"https://metrics.acme-İnfra.test":            false,
		"https://metrics.acme-%C4%B0nfra.test":       false,
		"https://a。b.stores.test:9091/team":          false,
		"https://a.b.stores.test:9091/team":          false,
		"https://eu.stores.test:9091/teams":          false,
		"https://eu.stores.test:9091/team/../other":  false,
		"https://eu.stores.test:9091/team/%2e%2e/b":  false,
		"https://eu.stores.test:9091/team/..;/other": false,
	} {
		if got := rules.allowsAddress(address); got != want {
			t.Errorf("%s: allowed is %t", address, got)
		}
	}
}

func TestAUsersAWSIdentityStaysWithAWSServices(t *testing.T) {
	for address, want := range map[string]bool{
		"https://aps-workspaces.eu-west-1.amazonaws.com/workspaces/ws-1": true,
		"https://monitoring.us-gov-west-1.amazonaws.com":                 true,
		"https://monitoring.s3-eu-west-1.amazonaws.com":                  false,
		"https://monitoring.ab-c。s3.amazonaws.com":                       false,
	} {
		if got := ForUser().allowsAddress(address); got != want {
			t.Errorf("%s: allowed is %t", address, got)
		}
	}
}

func TestAnEntryThatCouldMatchNothingIsRefused(t *testing.T) {
	for _, host := range []string{"", "http://metrics.test", "metrics.test:", "[metrics.test", "mëtrics.test"} {
		if (Rules{Hosts: []string{host}}).Check() == nil {
			t.Errorf("%q was accepted", host)
		}
	}
}
