package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/test/sandbox/programs"
)

// releaseName is also the name of the agent's ServiceAccount and Deployment.
const releaseName = "attune"

// AllPermissions is the --set value that grants what the chart's default roles lack.
const AllPermissions = "rbac.secretNamespaces={*},rbac.exportConfigMaps=true,rbac.writeTemplates=true"

// installation is the chart as installed in a sandbox.
type installation struct {
	once     sync.Once
	err      error
	identity Identity
	args     []string
}

// RenderChart runs helm template with the given arguments, such as "--set=a=b".
func RenderChart(ctx context.Context, args ...string) ([]*unstructured.Unstructured, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	return renderChart(ctx, root, args)
}

func renderChart(ctx context.Context, root string, args []string) ([]*unstructured.Unstructured, error) {
	helm, err := programs.Path(ctx, programs.Helm)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, helm,
		append([]string{"template", releaseName, filepath.Join(root, chartDir), "--namespace", AgentNamespace}, args...)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), "KUBECONFIG="+os.DevNull), &stderr
	manifests, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w\n%s", err, &stderr)
	}
	if err := dependOn(root, chartDir); err != nil {
		return nil, err
	}
	return Decode(string(manifests))
}

// InstallAgent applies the chart's ServiceAccount and RBAC, once, and returns
// that account. StartAgent calls it; call it for an agent in the test's process.
func (s *Sandbox) InstallAgent(ctx context.Context) (Identity, error) {
	s.installation.once.Do(func() { s.installation.err = s.install(ctx) })
	return s.installation.identity, s.installation.err
}

func (s *Sandbox) install(ctx context.Context) error {
	// A killed leader would hold its lease against the next run.
	args := []string{"--set=leaderElection.enabled=false"}
	if !s.options.DefaultRoles {
		args = append(args, "--set="+AllPermissions)
	}
	for _, value := range s.options.ChartValues {
		args = append(args, "--set="+value)
	}
	root, err := s.options.checkout()
	if err != nil {
		return err
	}
	objects, err := renderChart(ctx, root, args)
	if err != nil {
		return err
	}
	if s.installation.args, err = agentArgs(objects); err != nil {
		return err
	}
	// Other kinds, such as webhook configurations, would point at a pod that runs nothing.
	kinds := sets.New("ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "AttuneDefaults")
	if s.options.Pods {
		kinds.Insert("Deployment")
	}
	objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return !kinds.Has(object.GetKind()) })
	namespaces := sets.New[string]()
	for _, object := range objects {
		namespaces.Insert(object.GetNamespace())
	}
	for namespace := range namespaces.Delete("") {
		if err := s.CreateNamespace(ctx, namespace); err != nil {
			return err
		}
	}
	if err := s.applyObjects(ctx, AgentNamespace, objects); err != nil {
		return err
	}
	if s.installation.identity, err = s.ServiceAccount(ctx, AgentNamespace, releaseName); err != nil {
		return err
	}
	return s.awaitRBAC(ctx)
}

// awaitRBAC waits until the authorizer knows every role and binding written so
// far. It sees each kind in order, so it is enough that it knows a last set.
func (s *Sandbox) awaitRBAC(ctx context.Context) error {
	for _, kind := range []string{"ClusterRole", "Role"} {
		name := "sandbox-" + strings.ToLower(kind)
		err := s.Apply(ctx, AgentNamespace, fmt.Sprintf(`apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]s
metadata: {name: %[2]s}
rules: [{apiGroups: [""], resources: [barriers], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]sBinding
metadata: {name: %[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: %[2]s}
subjects: [{kind: User, name: %[2]s}]`, kind, name))
		if err != nil {
			return err
		}
		err = Poll(ctx, func() error {
			allowed, err := s.Can(ctx, name, authorizationv1.ResourceAttributes{Namespace: AgentNamespace, Verb: "get", Resource: "barriers"})
			if err == nil && !allowed {
				return fmt.Errorf("%s %s is not in force", kind, name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func agentArgs(objects []*unstructured.Unstructured) ([]string, error) {
	for _, object := range objects {
		if object.GetKind() == "Deployment" {
			var deployment appsv1.Deployment
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment); err != nil {
				return nil, err
			}
			return deployment.Spec.Template.Spec.Containers[0].Args, nil
		}
	}
	return nil, fmt.Errorf("%s renders no Deployment", chartDir)
}

// CheckAgentPermissions reports the calls of the agent's ServiceAccount that RBAC refused.
func (s *Sandbox) CheckAgentPermissions() error {
	agent := s.installation.identity.UserName
	if agent == "" {
		return nil
	}
	requests, err := s.Requests(agent)
	if err != nil {
		return err
	}
	denied := sets.New[string]()
	for _, r := range requests {
		if r.Denied {
			denied.Insert(r.Verb + " " + cmp.Or(path.Join(r.Resource, r.Subresource), r.URI))
		}
	}
	if denied.Len() == 0 {
		return nil
	}
	return fmt.Errorf("the chart's RBAC refused the agent: %s; add a kubebuilder:rbac marker under pkg/agent and run make generate",
		strings.Join(sets.List(denied), ", "))
}
