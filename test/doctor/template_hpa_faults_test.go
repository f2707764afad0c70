package doctor_test

import (
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	autoTune = `attune.io/auto-tune: "true"`
	absolute = `{"spec":{"metrics":[{"type":"Resource","resource":{"name":"cpu","target":{"type":"AverageValue","averageValue":"600m"}}}]}}`
)

// hpa gives web an HPA on CPU utilization, with more metadata.
func (s *scene) hpa(percent int, metadata string) {
	s.t.Helper()
	s.Apply(fmt.Sprintf(`
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, %s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: %d}}}]`, metadata, percent))
}

func scaledWith(annotations string) func(*scene) {
	return func(s *scene) {
		s.web(idle)
		s.hpa(60, "annotations: {"+annotations+"}")
		s.policy("web", onWeb, fromShared, auto)
	}
}

func scaleOnUsage(s *scene) { s.patch(&autoscalingv2.HorizontalPodAutoscaler{}, "web", absolute) }

// owner makes an object that stands in for an operator's, and returns a reference to it.
func (s *scene) owner() string {
	s.t.Helper()
	owner := &corev1.ConfigMap{}
	owner.Name = "operator"
	s.Create(owner)
	return fmt.Sprintf(`[{"apiVersion":"v1","kind":"ConfigMap","name":"operator","uid":%q,"controller":true}]`, owner.UID)
}

var templateAndHPAFaults = []fault{
	{
		name: "pods cannot be created", check: "rollouts", status: fail, quiet: []string{"verdicts"},
		says: []string{"cannot create pods", "exceeded quota", "kubectl -n"},
		seed: func(s *scene) {
			s.web(idle)
			s.policy("web", onWeb, fromShared, auto)
			s.Apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: pods}, spec: {hard: {pods: 1}}}")
			s.Eventually("the quota has counted", func() error {
				var quota corev1.ResourceQuota
				if s.Get("pods", &quota); quota.Status.Used.Pods().IsZero() {
					return errors.New("it has not")
				}
				return nil
			})
			s.patch(&appsv1.Deployment{}, "web", `{"spec":{"replicas":3}}`)
		},
		repair: func(s *scene) { s.patch(&appsv1.Deployment{}, "web", `{"spec":{"replicas":1}}`) },
	},
	{
		name: "untuned HPA", check: "hpa-targets", status: warn, quiet: []string{"verdicts"},
		says: []string{"scales at 60% of the cpu request", "attune.io/auto-tune=true"},
		seed: scaledWith(""),
	},
	{
		name: "unreadable HPA base", check: "hpa-targets", status: fail, quiet: []string{"verdicts"},
		says: []string{`attune.io/original-cpu-request has "half"`},
		seed: scaledWith(autoTune + `, attune.io/original-target-cpu: "60", attune.io/original-cpu-request: half`),
	},
	{
		name: "owned HPA", check: "hpa-targets", status: fail, quiet: []string{"verdicts"},
		says: []string{"ConfigMap/operator owns it", "AverageValue"},
		seed: func(s *scene) {
			s.web(idle)
			s.hpa(60, "ownerReferences: "+s.owner())
			s.policy("web", onWeb, fromShared, auto)
		},
		repair: scaleOnUsage,
	},
	{
		name: "tuned HPA under Argo CD", check: "hpa-owner", status: warn, says: []string{"Argo CD manages the HPA"},
		seed:   scaledWith(autoTune + ", argocd.argoproj.io/tracking-id: shop"),
		repair: scaleOnUsage,
	},
	{
		name: "tuned HPA with no policy", check: "hpa-leftover", status: warn, says: []string{`"averageValue":"300m"`},
		seed: func(s *scene) {
			s.hpa(100, `annotations: {attune.io/tuned-targets: cpu=100, attune.io/original-target-cpu: "60", attune.io/original-cpu-request: 500m}`)
		},
	},
	{
		name: "an operator's template", check: "template-writes", status: warn, quiet: []string{"verdicts"},
		says:   []string{"ConfigMap/operator writes the pod template"},
		seed:   func(s *scene) { persistingUnder(`{"ownerReferences":` + s.owner() + `}`)(s) },
		repair: func(s *scene) { s.policy("web", onWeb, fromShared) },
	},
	{
		name: "resources that Helm manages", check: "template-owner", status: warn, says: []string{"Helm manages"},
		seed: func(s *scene) {
			persistingUnder("{}")(s)
			web := &appsv1.Deployment{}
			s.Get("web", web)
			const sized = `{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"250m"}}}]}}}}`
			s.must(s.Sandbox.Client.Patch(s.t.Context(), web, client.RawPatch(types.StrategicMergePatchType, []byte(sized)), client.FieldOwner("helm")))
		},
	},
}
