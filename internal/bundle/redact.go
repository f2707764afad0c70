package bundle

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"attune.io/attune/internal/shape"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Redacted stands where a value was removed.
const Redacted = "REDACTED"

// tree is a JSON object. Redaction works on trees so that it also covers kinds
// and fields that this plugin has no types for.
type tree = map[string]any

// A container keeps only what sizing reads, its heap settings among them: besides
// its environment, its command, probes and hooks can all carry credentials.
var containerFields = []string{"name", "image", "resources", "resizePolicy", "restartPolicy"}

// Annotations keep their values only under these domains and keys. Others hold
// anything, up to a whole copy of the object as it was applied.
var (
	annotationDomains = []string{
		"attune.io", "karpenter.sh", "cluster-autoscaler.kubernetes.io", "deployment.kubernetes.io",
		"batch.kubernetes.io", "meta.helm.sh", "rollout.argoproj.io", "autoscaling.keda.sh",
	}
	annotationKeys = []string{"argocd.argoproj.io/tracking-id", "cert-manager.io/inject-ca-from"}
)

// redactObject removes from an object all that may be secret.
func (s secrets) redactObject(object tree) {
	switch object["kind"] {
	case "Secret", "ConfigMap", "ControllerRevision":
		// No message of ours quotes these. A revision's template is remembered from its pods.
		delete(object, "data")
		delete(object, "stringData")
		delete(object, "binaryData")
	case "AttuneClusterPolicy":
		// They name workloads of any namespace, and the records that are in the bundle have them too.
		if status, ok := object["status"].(tree); ok {
			delete(status, "workloadErrors")
		}
	case "Rollout":
		// Analyses and traffic routing take free-form arguments.
		if spec, ok := object["spec"].(tree); ok {
			s.remove(spec, "strategy")
		}
	}
	for key, value := range object {
		// A record's status has maps keyed by container names, and no pod specs.
		if key != "status" || object["apiVersion"] != v1alpha1.GroupVersion.String() {
			s.redact(value)
		}
	}
	editStrings(object, "", func(_, text string) string { return WithoutCredentials(text) })
}

func (s secrets) redact(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			s.redact(item)
		}
	case tree:
		for key := range node {
			s.redactField(node, key)
		}
	}
}

func (s secrets) redactField(parent tree, key string) {
	children, _ := parent[key].(tree)
	switch key {
	case "labels", "namespaceLabels", "matchLabels", "matchers", "nodeSelector", "selector":
		// The keys below these are people's own names, not fields.
		return
	case "annotations":
		s.redactAnnotations(children)
		return
	case "headers", "queryParameters":
		for name, value := range children {
			s.rememberAll(value)
			children[name] = Redacted
		}
		return
	case "address", "apiUrl":
		if address, ok := parent[key].(string); ok {
			parent[key] = s.redactAddress(address)
		}
	case "env", "envFrom", "f:env", "f:envFrom", "volumes":
		s.remove(parent, key)
	case "terminated", "waiting":
		// These messages quote a container's log or its command.
		s.remove(children, "message")
	case "containers", "initContainers", "ephemeralContainers":
		s.redactContainers(parent[key])
		return
	}
	s.redact(parent[key])
}

func (s secrets) redactAnnotations(annotations tree) {
	for key, value := range annotations {
		domain, _, prefixed := strings.Cut(key, "/")
		known := prefixed && (slices.Contains(annotationDomains, domain) || strings.HasSuffix(domain, ".attune.io"))
		if !known && !slices.Contains(annotationKeys, key) {
			// A copy of the object has its sizes and names too, and the object's own values are remembered already.
			if key != corev1.LastAppliedConfigAnnotation {
				s.rememberAll(value)
			}
			annotations[key] = Redacted
		}
	}
}

func (s secrets) redactContainers(node any) {
	containers, _ := node.([]any)
	for _, item := range containers {
		container, ok := item.(tree)
		if !ok {
			continue
		}
		// One that does not convert has no heap settings to keep.
		var whole corev1.Container
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(container, &whole)
		for field := range container {
			if !slices.Contains(containerFields, field) {
				s.remove(container, field)
			}
		}
		if args, env := shape.HeapSettings(&whole); len(args)+len(env) > 0 {
			kept, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Container{Args: args, Env: env})
			container["args"], container["env"] = kept["args"], kept["env"]
		}
	}
}

// editStrings replaces each string below a node, given the key that holds it.
func editStrings(node any, key string, edit func(key, text string) string) any {
	switch node := node.(type) {
	case string:
		return edit(key, node)
	case []any:
		for i := range node {
			node[i] = editStrings(node[i], key, edit)
		}
	case tree:
		for name := range node {
			node[name] = editStrings(node[name], name, edit)
		}
	}
	return node
}
