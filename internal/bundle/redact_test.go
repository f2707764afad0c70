package bundle

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// Every value with "hush" in it is a secret, and each with "keep" is needed.
var leakyObjects = []string{`
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  namespace: keep-namespace
  name: web
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"headers":{"A":"hush-applied"}}'
    undo.attune.io/web: keep-undo
spec:
  metricsSource:
    prometheus:
      address: https://me:hush/pass@word@keep-host/keep-path?token=hush-query&hush-bare#hush-fragment
      headers: {Authorization: Bearer hush-header, X-Scope-OrgID: keep-namespace}
      queryParameters: {keep-parameter: hush-parameter}
      matchers: {env: keep-matcher}
  updateStrategy: {export: {pullRequest: {apiUrl: "me:hush-schemeless@forge"}}}
status:
  conditions:
  - {message: 'keep-message: "hush-header" was refused by http://a:hush-prose@b/?k=hush-prose-query.'}
`, `
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
  labels: {env: keep-label}
  managedFields: [{manager: keep-manager, fieldsV1: {"f:env": {'k:{"name":"hush-name"}': {}}}}]
spec:
  jobTemplate:
    spec:
      template:
        metadata: {annotations: {vault/token: hush-annotation, karpenter.sh/do-not-disrupt: keep-annotation}}
        spec:
          volumes: [{flexVolume: {options: {password: hush-volume}}}]
          initContainers: [{name: init, command: [login, hush-command]}]
          containers:
          - name: keep-container
            args: [--token=hush-argument]
            env: [{name: TOKEN, value: hush-env}, {name: JAVA_OPTS, value: -Dpassword=hush-java -Xmx3g}]
            envFrom: [{prefix: hush-prefix}]
            livenessProbe: {httpGet: {httpHeaders: [{name: A, value: hush-probe}]}}
            resources: {requests: {cpu: keep-request}}
`, `
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {ephemeralContainers: [{name: debug, env: [{name: A, value: hush-debug}]}]}
status: {containerStatuses: [{lastState: {terminated: {reason: keep-reason, message: hush-log}}}]}
`,
	`{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {token: hush-secret}}`,
	`{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a}, data: {patch: hush-revision}}`,
	`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a}, spec: {strategy: {canary: {args: [hush-rollout]}}}}`,
}

func TestSecretsAreRemovedAndTheRestIsKept(t *testing.T) {
	files, err := unpack(bytes.NewReader(record(t, leakyObjects...)), MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	var all []byte
	for name, data := range files {
		if at := bytes.Index(data, []byte("hush")); at >= 0 {
			t.Errorf("%s holds %.30s", name, data[at:])
		}
		all = append(all, data...)
	}
	for want := range strings.FieldsSeq("namespace undo host path parameter matcher message label manager annotation container request reason") {
		if !bytes.Contains(all, []byte("keep-"+want)) {
			t.Errorf("keep-%s was lost", want)
		}
	}
	if !bytes.Contains(all, []byte(`"args":["-Xmx3g"]`)) {
		t.Error("the heap's ceiling was lost")
	}
	if !bytes.Contains(files[answersFile], []byte("9007199254740993")) {
		t.Errorf("a large integer was rounded: %s", files[answersFile])
	}
}

func TestAddressesInTextLoseTheirCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"see http://prom:9090/a, or ask":   "see http://prom:9090/a, or ask",
		"at https://me:pw@prom/a.":         "at https://REDACTED@prom/a.",
		`"http://prom?a=1&b=2" refused`:    `"http://prom?a=REDACTED&b=REDACTED" refused`,
		"http://prom/?user=me@example.org": "http://REDACTED",
		"http://me:p?w@prom":               "http://REDACTED@prom",
		"image@sha256:abc":                 "image@sha256:abc",
	} {
		got := WithoutCredentials(text)
		if got != want || WithoutCredentials(got) != got {
			t.Errorf("%q gives %q, then %q; want %q", text, got, WithoutCredentials(got), want)
		}
	}
}

func TestARemovedValueIsRemovedFromEveryMessageThatQuotesIt(t *testing.T) {
	const pod = `
apiVersion: v1
kind: Pod
metadata: {name: web, annotations: {vault/token: hush-annotation}}
spec:
  volumes: [{flexVolume: {options: {password: hush-volume}}}]
  containers:
  - name: app
    command: [sh, -c, "login --as admin\n  --with hush-script; exec server"]
    args: [--token=hushargument]
    env:
    - {name: PLAIN, value: hush-env}
    - {name: PHRASE, value: "correct \"hush\"\nstaple"}
    - {name: LONG, value: hush0123456789}
    - {name: CACHE, value: memory}
    livenessProbe: {httpGet: {httpHeaders: [{name: A, value: Bearer hushprobe}]}}
    resources: {requests: {memory: 1Gi}}
`
	for _, quote := range []string{
		"hush-env", "hush-annotation", "hush-volume", "hush-script", "hushargument", "--token=hushargument", "hushprobe", "hush01234...",
		`correct "hush" staple`, `correct \"hush\"\nstaple`,
	} {
		refusal := strconv.Quote("the memory request was denied: " + quote + " is not allowed")
		files, err := unpack(bytes.NewReader(record(t, pod, fmt.Sprintf(`
apiVersion: attune.io/v1alpha1
kind: AttuneWorkload
metadata: {name: web, annotations: {attune.io/trial: '{"why": %[1]s}'}}
status: {verdicts: [{message: %[1]s, remedy: {text: %[1]s}}], state: {templateWrite: {stall: %[1]s}}}`, refusal))), MaxBytes)
		if err != nil {
			t.Fatal(err)
		}
		stored := string(files[objectsDir+"/attuneworkload.v1alpha1.attune.io.json"])
		if strings.Contains(stored, "hush") || strings.Count(stored, "the memory request was denied: "+Redacted) != 4 {
			t.Errorf("quoting %s gives %s", quote, stored)
		}
	}
}
