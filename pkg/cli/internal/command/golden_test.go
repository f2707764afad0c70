package command

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	apiversion "k8s.io/apimachinery/pkg/version"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/test/golden"
)

// testNow is the clock of every golden test: a Wednesday.
var testNow = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// goldenCase is a command line, the cluster that it runs on, and a file
// testdata/NAME.golden with its output and exit code. The namespace is shop.
type goldenCase struct {
	name string
	// args is split at spaces.
	args string
	// file holds objects as YAML, under testdata.
	file    string
	objects []client.Object
	// intercept makes requests fail, or counts them.
	intercept interceptor.Funcs
	stdin     string
	// env is the whole environment. Without COLUMNS the output is a pipe's.
	env map[string]string
	// zone is the machine's time zone, if not UTC.
	zone *time.Location
}

type result struct {
	stdout, stderr string
	code           int
	cluster        client.Client
}

func runGolden(t *testing.T, cases []goldenCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := c.run(t)
			got := fmt.Sprintf("$ kubectl attune %s\n%s", c.args, r.stdout)
			if r.stderr != "" {
				got += "--- stderr\n" + r.stderr
			}
			if r.code != 0 {
				got += fmt.Sprintf("--- exit %d\n", r.code)
			}
			golden.Match(t, filepath.Join("testdata", c.name+".golden"), got)
		})
	}
}

func (c goldenCase) run(t *testing.T) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cluster := c.cluster(t)
	s := session.New(strings.NewReader(c.stdin), &stdout, &stderr)
	s.Getenv = func(name string) string { return c.env[name] }
	s.Now = func() time.Time { return testNow.In(cmp.Or(c.zone, time.UTC)) }
	s.Source = func(_ context.Context, name string) (*session.Cluster, error) {
		if name == "dead" {
			return nil, errors.New("connection refused")
		}
		return &session.Cluster{
			Context: name, Namespace: "shop", Reader: cluster, Client: cluster, Now: s.Now,
			Resizing: func(context.Context) (workload.Cluster, error) { return workload.Cluster{Minor: 34, Resize: true}, nil },
			Version: func(context.Context) (*apiversion.Info, error) {
				return &apiversion.Info{Major: "1", Minor: "34", GitVersion: "v1.34.3"}, nil
			},
		}, nil
	}
	code := Run(t.Context(), s, strings.Fields(c.args))
	return result{stdout.String(), stderr.String(), code, cluster}
}

func (c goldenCase) cluster(t *testing.T) client.Client {
	t.Helper()
	// The fake client adds unknown kinds to its scheme, so each gets its own.
	scheme := runtime.NewScheme()
	for kind := range session.Scheme().AllKnownTypes() {
		if object, err := session.Scheme().New(kind); err == nil {
			scheme.AddKnownTypeWithName(kind, object)
		}
	}
	// The plain tracker spares each case the loading of every schema.
	tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
	builder := fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(tracker).WithInterceptorFuncs(c.intercept).WithReturnManagedFields().
		WithIndex(&v1alpha1.AttuneWorkload{}, "spec.policy", func(o client.Object) []string {
			return []string{o.(*v1alpha1.AttuneWorkload).Spec.Policy}
		}).
		WithIndex(&corev1.Pod{}, "spec.nodeName", func(o client.Object) []string {
			return []string{o.(*corev1.Pod).Spec.NodeName}
		})
	for _, object := range c.objects {
		builder.WithRuntimeObjects(object.DeepCopyObject())
	}
	if c.file != "" {
		builder.WithObjects(readObjects(t, filepath.Join("testdata", c.file))...)
	}
	return builder.Build()
}

func readObjects(t *testing.T, path string) []client.Object {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var objects []client.Object
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		object := &unstructured.Unstructured{}
		if err = errors.Join(err, utilyaml.Unmarshal(document, object)); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		objects = append(objects, object)
	}
}
