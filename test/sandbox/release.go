package sandbox

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox/process"
)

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
