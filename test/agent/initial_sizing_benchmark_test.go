package agent_test

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"

	"attune.io/attune/test/sandbox"
)

// BenchmarkSizingANewPod times a whole HTTPS call, as the API server makes it, for
// a workload of 20 pods under a quota and a startup boost. Use -benchtime=2000x.
func BenchmarkSizingANewPod(b *testing.B) {
	d := web(20)
	d.Containers[0].Usage.Interval = 10 * time.Minute
	h := newNursery(b, d)
	h.Apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu}, spec: {hard: {requests.cpu: 100}}}")
	h.Apply(`{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: all}, spec: {metricsSource: {rateWindow: 20m, queryStep: 10m}}}`)
	h.advance(10 * time.Minute)
	h.policy("web", sizingNewPods, "cpu: {startupBoost: {multiplier: '1.5', duration: 10s}}")
	h.observe(webRecord, 20)

	review := admissionv1.AdmissionReview{Request: &admissionv1.AdmissionRequest{Namespace: h.Name, Operation: admissionv1.Create}}
	review.APIVersion, review.Kind = "admission.k8s.io/v1", "AdmissionReview"
	review.Request.Object.Object = &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "web-", OwnerReferences: h.Pods("web")[0].OwnerReferences}, Spec: d.Template().Spec,
	}
	body, err := json.Marshal(review)
	h.must(err)
	roots, err := certutil.NewPoolFromBytes(h.caBundle())
	h.must(err)
	caller := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{
		MinVersion: tls.VersionTLS12, RootCAs: roots, ServerName: h.Name + "-webhook." + sandbox.AgentNamespace + ".svc",
	}}}
	_, address, _ := strings.Cut(h.flags[len(h.flags)-1], "=")

	var took []time.Duration
	for b.Loop() {
		request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, "https://"+address+"/size", bytes.NewReader(body))
		h.must(err)
		request.Header.Set("Content-Type", "application/json")
		began := time.Now()
		response, err := caller.Do(request)
		h.must(err)
		answer, err := io.ReadAll(response.Body)
		took = append(took, time.Since(began))
		h.must(errors.Join(err, response.Body.Close(), json.Unmarshal(answer, &review)))
		if patch := review.Response.Patch; !bytes.Contains(patch, []byte(`"1500m"`)) {
			b.Fatalf("the pod was not sized and boosted: %s", patch)
		}
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}
