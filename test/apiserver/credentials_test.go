package apiserver_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func TestTheCRDsRefuseJustTheCredentialsThatAreWarnedOf(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	source := func(fields string) string { return "metricsSource: {prometheus: {" + fields + "}}" }
	// Each spec has the field that the refusal must point to, if any.
	for spec, remedy := range map[string]string{
		source("headers: {Authorization: Bearer x}"):                                "headersSecret",
		source("headers: {X-Scope-OrgID: a, authorization: x}"):                     "headersSecret",
		source("headers: {Proxy-Authorization: x}"):                                 "headersSecret",
		source("headers: {Cookie: x}"):                                              "headersSecret",
		source("headers: {X-API-Key: x}"):                                           "headersSecret",
		source("headers: {X-Auth-Token: x}"):                                        "headersSecret",
		source("headers: {CF-Access-Client-Secret: x}"):                             "headersSecret",
		source("headers: {X-Key: x}"):                                               "headersSecret",
		source("headers: {X-Auth: x}"):                                              "headersSecret",
		source("headers: {Authentication: x}"):                                      "headersSecret",
		source("headers: {Cf-Access-Jwt-Assertion: x}"):                             "headersSecret",
		source("headers: {X-Session-Id: x}"):                                        "headersSecret",
		source("queryParameters: {key: x}"):                                         "headersSecret",
		source("address: 'https://metrics.test/prom?auth=x'"):                       "headersSecret",
		source("address: 'https://metrics.test/prom?a=b&X-Amz-Signature=x'"):        "headersSecret",
		source("queryParameters: {access_token: x}"):                                "headersSecret",
		source("queryParameters: {authKey: x}"):                                     "headersSecret",
		source("address: 'https://me:pw@metrics.test'"):                             "basicAuthSecret",
		source("address: ' https://key@metrics.test/prom'"):                         "basicAuthSecret",
		source("address: 'https://metrics.test/prom?dedup=1&api_key=x'"):            "headersSecret",
		"updateStrategy: {export: {pullRequest: {apiUrl: 'https://a:b@git.test'}}}": "tokenSecretRef",

		source("headers: {X-Scope-OrgID: token, THANOS-TENANT: a, Host: b}, queryParameters: {dedup: secret}"):   "",
		source("address: 'https://tokens.test/secret/prom?team=token&user=me%40shop.test'"):                      "",
		source("headers: {X-Author: a, X-Cache-Bypass: b}, queryParameters: {extra_label: key=a, nocache: '1'}"): "",
		source("basicAuthSecret: {name: a}, headersSecret: {name: b}"):                                           "",
	} {
		var defaults v1alpha1.AttuneDefaults
		if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &defaults.Spec); err != nil {
			t.Fatal(err)
		}
		exposures := settings.Salvage(settings.Inputs{ClusterDefaults: []v1alpha1.AttuneDefaults{defaults}}).Exposures()
		if (len(exposures) > 0) != (remedy != "") || remedy != "" && !strings.Contains(exposures[0].Fix, remedy) {
			t.Errorf("%s: the warnings are %v", spec, exposures)
		}
		for kind, own := range map[string]string{"AttunePolicy": "targetRef: {kind: Deployment, name: web}, ", "AttuneNamespaceDefaults": ""} {
			err := ns.TryApply("{apiVersion: attune.io/v1alpha1, kind: " + kind + ", metadata: {name: web}, spec: {" + own + spec + "}}")
			if (err != nil) != (remedy != "") || err != nil && !strings.Contains(err.Error(), remedy) {
				t.Errorf("%s with %s: %v", kind, spec, err)
			}
		}
	}
}
