// Package bundle is the support bundle: what the plugin read from a cluster,
// without secrets, in a file that can stand in for that cluster.
package bundle

import (
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"

	"attune.io/attune/internal/workload"
)

// Format is the version of the file's layout. It rises when an older plugin
// would misread a newer file.
const Format = 1

// Bundle is the content of a support bundle.
type Bundle struct {
	Manifest

	// Answers holds, by question, what doctor learned other than by reading objects.
	Answers map[string]json.RawMessage
	// Findings is doctor's report, for people who unpack the file.
	Findings json.RawMessage

	objects map[schema.GroupVersionKind]map[types.NamespacedName]object
}

// Manifest says when and how a bundle was made.
type Manifest struct {
	Format    int       `json:"format"`
	CreatedAt time.Time `json:"createdAt"`
	// Plugin is the version of the plugin that made it.
	Plugin string `json:"plugin"`
	// Namespace is empty if it covers all namespaces.
	Namespace string `json:"namespace,omitempty"`
	// Policy is set if doctor was asked about one.
	Policy     string           `json:"policy,omitempty"`
	Kubernetes version.Info     `json:"kubernetes"`
	Cluster    workload.Cluster `json:"cluster"`
	// Reads tells an object that did not exist from one that was not asked for.
	Reads []Request `json:"reads"`
}

// Covers returns an error if the bundle is of another namespace.
func (m *Manifest) Covers(namespace string) error {
	if m.Namespace == "" || namespace == "" || namespace == m.Namespace {
		return nil
	}
	return fmt.Errorf("the bundle holds only namespace %s; leave out -n, or make one with -A", m.Namespace)
}

// Request is one list or get, with its failure if it had one.
type Request struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	Labels     string `json:"labels,omitempty"`
	Fields     string `json:"fields,omitempty"`
	// NotServed is set when the cluster had no such kind.
	NotServed bool           `json:"notServed,omitempty"`
	Failure   *metav1.Status `json:"failure,omitempty"`
}

// object stays encoded, so that each reader gets a copy of its own.
type object struct {
	labels map[string]string
	fields map[string]string
	data   json.RawMessage
}

// parseObject reads the few fields by which objects are selected.
func parseObject(data json.RawMessage) (schema.GroupVersionKind, types.NamespacedName, object, error) {
	var head struct {
		metav1.TypeMeta

		Metadata struct {
			Name      string            `json:"name"`
			Namespace string            `json:"namespace"`
			Labels    map[string]string `json:"labels"`
		} `json:"metadata"`
		Spec struct {
			Policy   string `json:"policy"`
			NodeName string `json:"nodeName"`
		} `json:"spec"`
	}
	err := json.Unmarshal(data, &head)
	key := types.NamespacedName{Namespace: head.Metadata.Namespace, Name: head.Metadata.Name}
	return head.GroupVersionKind(), key, object{
		labels: head.Metadata.Labels,
		fields: map[string]string{
			"metadata.name": key.Name, "metadata.namespace": key.Namespace,
			"spec.policy": head.Spec.Policy, "spec.nodeName": head.Spec.NodeName,
		},
		data: data,
	}, err
}

// add keeps the first copy of an object, which is the one that doctor judged.
func (b *Bundle) add(data json.RawMessage) error {
	kind, key, o, err := parseObject(data)
	if err != nil {
		return err
	}
	if b.objects == nil {
		b.objects = map[schema.GroupVersionKind]map[types.NamespacedName]object{}
	}
	if b.objects[kind] == nil {
		b.objects[kind] = map[types.NamespacedName]object{}
	}
	if _, held := b.objects[kind][key]; !held {
		b.objects[kind][key] = o
	}
	return nil
}
