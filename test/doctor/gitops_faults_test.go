package doctor_test

import (
	"os"
	"path/filepath"

	appsv1 "k8s.io/api/apps/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/forgetest"
)

func proposingWith(fields string) string {
	return "updateStrategy: {export: {pullRequest: {enabled: true, repository: acme/manifests, " + fields + "}}}"
}

// onLocalForge names a server of the test's own, whose certificate the agent does not trust.
func onLocalForge(s *scene) {
	address := forgetest.New(s.t, v1alpha1.ProviderGitHub, nil).Settings.APIURL
	withPolicy(onWeb, fromShared, proposingWith("apiUrl: '"+address+"', tokenSecretRef: {name: forge, key: token}"))(s)
}

func persistingUnder(metadata string) func(*scene) {
	return func(s *scene) {
		s.web()
		s.patch(&appsv1.Deployment{}, "web", `{"metadata":`+metadata+`}`)
		s.policy("web", onWeb, fromShared, "updateStrategy: {templatePersistence: {enabled: true}}")
	}
}

var gitOpsFaults = []fault{
	{
		name: "no forge token", check: "forge-token", status: fail, quiet: []string{"pull-requests"},
		says: []string{`Secret "forge", which tokenSecretRef names`},
		seed: func(s *scene) {
			s.file = filepath.Join(s.t.TempDir(), "token")
			s.must(os.WriteFile(s.file, []byte("token\n"), 0o600))
			onLocalForge(s)
		},
	},
	{
		// A dry run calls nothing, before or after the fix.
		name: "private forge", check: "forge-endpoint", status: fail,
		says: []string{"apiUrl is not an allowed HTTPS host", "allowPrivateEndpoints"},
		seed: withPolicy(onWeb, fromShared, proposingWith("apiUrl: 'https://10.0.0.1', dryRun: true")),
	},
	{
		name: "untrusted forge", check: "pull-requests", status: fail,
		says: []string{"TLS certificate is not trusted", "SSL_CERT_DIR"},
		seed: func(s *scene) {
			s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: forge}, stringData: {token: abc}}")
			onLocalForge(s)
		},
		repair: func(s *scene) { s.policy("web", onWeb, fromShared) },
	},
	{
		name: "sizes held from Git", check: "pull-requests", status: warn, says: []string{"a gate keeps every change", "HPAConflict"},
		seed: func(s *scene) {
			s.web(idle)
			s.hpa(60, "annotations: {}")
			s.policy("web", onWeb, fromShared, proposingWith("dryRun: true"))
		},
		repair: scaleOnUsage,
	},
	{
		name: "persistence under Argo CD", check: "template-owner", status: warn, says: []string{"Argo CD manages"},
		seed: persistingUnder(`{"annotations":{"argocd.argoproj.io/tracking-id":"shop:apps/Deployment:shop/web"}}`),
	},
	{
		name: "persistence under Flux", check: "template-owner", status: warn, says: []string{"Flux manages"},
		seed: persistingUnder(`{"labels":{"helm.toolkit.fluxcd.io/name":"web"},"annotations":{"meta.helm.sh/release-name":"web"}}`),
	},
}
