package tenancy

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzARuleWithoutWildcardsAllowsOnlyItsHost(f *testing.F) {
	f.Add("metrics.test:9091/team", "https://METRICS.test.:9091/team/a")
	f.Add("https://metrics.test", "https://metrics.test@other.test")
	f.Add("[", "https://[")
	f.Fuzz(func(t *testing.T, written, address string) {
		rules := Rules{Hosts: []string{written}}
		if !rules.allowsAddress(address) || strings.ContainsAny(written, `*?[\`) {
			return
		}
		dialled, err := url.Parse(strings.TrimSpace(address))
		if err != nil || rules.Check() != nil || dialled.Scheme != "https" ||
			!strings.HasPrefix(strings.ToLower(strings.TrimPrefix(strings.TrimSpace(written), "https://")), strings.ToLower(strings.TrimSuffix(dialled.Hostname(), "."))) {
			t.Fatalf("%q allows %q", written, address)
		}
	})
}
