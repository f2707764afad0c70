package settings

import (
	"strings"
	"testing"
)

func TestASecretThatMayGoToAnotherServerIsANewUse(t *testing.T) {
	use := func(fields string) SecretUse {
		policy := "metricsSource: {prometheus: {bearerTokenSecret: {name: reader, key: token}, " + fields + "}}"
		return Salvage(layers{policy: policy}.inputs(t)).SecretUses(LayerPolicy)[0]
	}
	const address = "address: 'https://me:pw@metrics.test', "
	before := use(address + "headers: {Host: a.test}")
	for fields, same := range map[string]bool{
		address + "headers: {Host: a.test, X-Scope-OrgID: shop}":               true,
		address + "headers: {Host: b.test}":                                    false,
		address + "headers: {Host: a.test, host: b.test}":                      false,
		address + "headers: {Host: a.test}, tls: {insecureSkipVerify: true}":   false,
		"address: 'https://me:pw@other.test', headers: {Host: a.test}":         false,
		"address: 'https://other.test/@metrics.test', headers: {Host: a.test}": false,
		"address: 'https://other.test?@metrics.test', headers: {Host: a.test}": false,
	} {
		// A map's order must not decide it.
		for range 50 {
			if use(fields).SameAs(before) != same {
				t.Fatalf("%s: want the same use to be %t", fields, same)
			}
		}
	}
}

func TestAnAddressCannotBeListedAsAnotherHost(t *testing.T) {
	for address, valid := range map[string]bool{
		"https://me:p@ss@metrics.test/prometheus": true, "https://metrics.test?user=me%40shop.test": true,
		"https://me:12/secret@metrics.test": false, "https://metrics.test?user=secret@shop.test": false, "https://other.test#@metrics.test": false,
	} {
		_, err := Resolve(layers{policy: "metricsSource: {prometheus: {address: '" + address + "'}}"}.inputs(t))
		if (err == nil) != valid || err != nil && (!strings.Contains(err.Error(), "%40") || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s gave %v", address, err)
		}
	}
}

func TestATenantCannotTakeTheAdministratorsTokenElsewhere(t *testing.T) {
	request := func(fields string) string { return "updateStrategy: {export: {pullRequest: {" + fields + "}}}" }
	const token = "enabled: true, tokenSecretRef: {name: forge, key: token}"
	placed := request(token + ", repository: acme/manifests, baseBranch: main, path: apps")
	for _, test := range []struct {
		layers

		refused string
	}{
		{layers{policy: request("repository: acme/payroll"), cluster: placed}, "repository"},
		{layers{namespace: request("repository: acme/payroll"), cluster: placed}, "repository"},
		{layers{policy: request("baseBranch: release"), cluster: placed}, "baseBranch"},
		{layers{policy: request("path: apps-secret"), cluster: placed}, "path"},
		{layers{policy: request("path: apps/../infra"), cluster: placed}, "path"},
		{layers{policy: request("path: /"), cluster: placed}, "path"},

		{layers{policy: request("repository: Acme/Manifests, path: ./apps/shop/"), cluster: placed}, ""},
		{layers{policy: request("repository: acme/shop, path: ., tokenSecretRef: {name: own, key: token}"), cluster: placed}, ""},
		{layers{policy: request("repository: acme/shop"), cluster: request(token)}, ""},
	} {
		_, err := Resolve(test.inputs(t))
		if (err != nil) != (test.refused != "") || err != nil && !strings.Contains(err.Error(), "pullRequest."+test.refused+" cannot leave") {
			t.Errorf("%+v gave %v", test, err)
		}
		if kept := Salvage(test.inputs(t)).Update.Export.PullRequest.TokenSecretRef != nil; kept != (test.refused == "") {
			t.Errorf("%+v: the token is kept: %t", test, kept)
		}
	}
}

func TestOnlyOneFieldSetsTheAuthorizationHeader(t *testing.T) {
	for _, other := range []string{"bearerTokenSecret: {name: a, key: b}", "sigv4: {region: eu-west-1}"} {
		errs := Admit(layers{
			policy: "metricsSource: {prometheus: {basicAuthSecret: {name: a}}}", cluster: "metricsSource: {prometheus: {address: 'https://a', " + other + "}}",
		}.inputs(t))
		if len(errs) != 1 || errs[0].Field != "metricsSource.prometheus.basicAuthSecret" || !strings.Contains(errs[0].Problem, "not both") {
			t.Errorf("beside %s: %v", other, errs)
		}
	}
}
