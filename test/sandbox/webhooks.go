package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox/process"
)

// Webhooks is a release of the chart that serves one namespace, without its pods.
type Webhooks struct {
	// Identity is the release's ServiceAccount.
	Identity
	// Flags make an agent serve the webhooks where their Service leads.
	Flags []string
}

// InstallWebhooks installs the chart's RBAC, webhook configurations and Service,
// all named after a namespace. So that tests can share a cluster, the API server
// calls them only for namespaces and AttuneDefaults whose names start with it.
func (s *Sandbox) InstallWebhooks(ctx context.Context, namespace string, values ...string) (*Webhooks, error) {
	values = append([]string{
		"fullnameOverride=" + namespace, "watchNamespaces={" + namespace + "}", "rbac.aggregate=false",
		"clusterPolicy.enabled=false", AllPermissions,
	}, values...)
	objects, renderErr := RenderChart(ctx, "--set="+strings.Join(values, ","))
	address, addressErr := process.ReserveAddress()
	if err := errors.Join(renderErr, addressErr, s.CreateNamespace(ctx, AgentNamespace)); err != nil {
		return nil, err
	}
	args, err := agentArgs(objects)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return slices.Contains([]string{"Deployment", "PodDisruptionBudget", "Certificate", "Issuer"}, object.GetKind())
	})
	for _, object := range objects {
		confine(object, namespace)
	}
	if err := s.applyObjects(ctx, AgentNamespace, objects); err != nil {
		return nil, err
	}
	hooks := &Webhooks{Flags: slices.DeleteFunc(args, func(flag string) bool { return !strings.Contains(flag, "webhook") })}
	hooks.Flags = append(hooks.Flags, "--webhook-bind-address="+address.String())
	if hooks.Identity, err = s.ServiceAccount(ctx, AgentNamespace, namespace); err != nil {
		return nil, err
	}
	return hooks, errors.Join(
		s.Expose(ctx, client.ObjectKey{Namespace: AgentNamespace, Name: namespace + "-webhook"}, 443, address.String()),
		s.awaitAccess(ctx, hooks.UserName, authorizationv1.ResourceAttributes{Verb: "list", Resource: "nodes"}),
		s.awaitAccess(ctx, hooks.UserName, authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods", Namespace: namespace}))
}

// confine leaves alone an object that has no webhooks.
func confine(object *unstructured.Unstructured, prefix string) {
	webhooks, _ := object.Object["webhooks"].([]any)
	for _, item := range webhooks {
		webhook, _ := item.(map[string]any)
		conditions, _ := webhook["matchConditions"].([]any)
		webhook["matchConditions"] = append(conditions, map[string]any{
			"name":       "own-test",
			"expression": fmt.Sprintf("(has(request.namespace) ? request.namespace : request.name).startsWith(%q)", prefix),
		})
	}
}

func (s *Sandbox) awaitAccess(ctx context.Context, user string, action authorizationv1.ResourceAttributes) error {
	return Poll(ctx, func() error {
		allowed, err := s.Can(ctx, user, action)
		if err == nil && !allowed {
			return fmt.Errorf("%s may not %s %s", user, action.Verb, action.Resource)
		}
		return err
	})
}

// Release is the whole chart, installed for the whole cluster.
type Release struct {
	// Identity is the agent's ServiceAccount.
	Identity
	// Flags are the chart's, with the webhooks served where their Service leads.
	Flags []string
}

// InstallRelease applies all that the chart renders for these --set values, in a sandbox of
// the caller's own, and in place of InstallAgent. The caller runs the agent.
func (s *Sandbox) InstallRelease(ctx context.Context, values ...string) (*Release, error) {
	var args []string
	for _, value := range values {
		args = append(args, "--set="+value)
	}
	objects, renderErr := RenderChart(ctx, args...)
	address, addressErr := process.ReserveAddress()
	if err := errors.Join(renderErr, addressErr, s.CreateNamespace(ctx, AgentNamespace)); err != nil {
		return nil, err
	}
	flags, err := agentArgs(objects)
	if err != nil {
		return nil, err
	}
	if err := s.applyObjects(ctx, AgentNamespace, objects); err != nil {
		return nil, err
	}
	if s.installation.identity, err = s.ServiceAccount(ctx, AgentNamespace, releaseName); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return strings.HasSuffix(o.GetKind(), "WebhookConfiguration") }) {
		if err := s.Expose(ctx, client.ObjectKey{Namespace: AgentNamespace, Name: releaseName + "-webhook"}, 443, address.String()); err != nil {
			return nil, err
		}
	}
	return &Release{Identity: s.installation.identity, Flags: append(flags, "--webhook-bind-address="+address.String())}, s.awaitRBAC(ctx)
}
