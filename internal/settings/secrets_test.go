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
