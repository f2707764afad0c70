package plugin_test

import (
	"errors"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func TestUndoHoldsTheEarlierSizeUntilResume(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{Replicas: 2}, "type: Auto")
	s.awaitCPU("1", 2)
	s.await("the change is in the history", func(status *v1alpha1.AttuneWorkloadStatus) bool { return len(status.History) > 0 })
	s.run(0, "explain deploy/web --change 1", "Reproduced", "cpu 2 → 1")

	s.run(0, "undo deploy/web --dry-run=server", "cpu 1 → 2")
	var policy v1alpha1.AttunePolicy
	if s.Get("web", &policy); len(policy.Annotations) > 0 {
		t.Errorf("a dry run wrote %v", policy.Annotations)
	}
	if err := s.Sandbox.Client.Get(t.Context(), s.Key("deployment-web"), &v1alpha1.AttuneRequest{}); !apierrors.IsNotFound(err) {
		t.Errorf("a dry run left a request: %v", err)
	}

	s.run(0, "undo deploy/web")
	s.awaitCPU("2", 2)
	s.await("the undo is in the history", func(status *v1alpha1.AttuneWorkloadStatus) bool {
		return slices.ContainsFunc(status.History, func(entry v1alpha1.HistoryEntry) bool { return entry.Cause == v1alpha1.CauseUndo })
	})
	s.run(0, "history", "cpu 2 → 1", "undo cpu 1 → 2")
	s.run(0, "explain web", "UndoHeld", "kubectl attune resume")

	s.run(0, "resume deploy/web", "no longer held")
	s.await("the hold is over", func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.State.Undo == "" })
	s.run(0, "pause web")
	s.run(0, "explain web", "policy is paused")
}

func TestSomeoneWhoMayOnlyPatchThePolicyCanStillSteer(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{Replicas: 2}, "type: Auto")
	s.awaitCPU("1", 2)
	s.await("the change is in the history", func(status *v1alpha1.AttuneWorkloadStatus) bool { return len(status.History) > 0 })
	user, err := s.Sandbox.User("steerer-" + s.Name)
	must(t, err)
	s.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: steer}, rules: [
  {apiGroups: [attune.io], resources: [attunepolicies, attuneworkloads], verbs: [get, list]}, {apiGroups: [attune.io], resources: [attunepolicies], verbs: [patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: steer},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: steer}, subjects: [{kind: User, name: ` + user.UserName + `}]}`)
	as := " --kubeconfig " + user.Kubeconfig
	s.Eventually("the role counts", func() error {
		if result := s.Sandbox.Plugin(t, "history", "-n", s.Name, "--kubeconfig", user.Kubeconfig); result.ExitCode != 0 {
			return errors.New(result.Stderr)
		}
		return nil
	})

	s.run(0, "undo deploy/web --wait"+as, "cpu 1 → 2", "Everything is back: 2 pods")
	s.awaitCPU("2", 2)
	s.run(2, "undo deploy/web --recreate"+as, "attunerequests")
	s.run(0, "resume deploy/web"+as, "no longer held")
	s.await("the hold is over", func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.State.Undo == "" })
	s.run(0, "pause deploy/web"+as, "Policy web is paused")
	s.run(0, "resume deploy/web"+as, "no longer paused")
}

func TestPromoteOpensACanaryToEveryPod(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{Replicas: 3}, "type: Canary, canary: {percentage: 10, observationPeriod: 1h}")
	s.awaitCPU("1", 1)
	s.run(0, "explain web", "The canary of change 1")
	s.run(0, "promote web", "is promoted")
	s.awaitCPU("1", 3)
	s.run(2, "promote web", "no canary is waiting")
}

func TestInitWritesPoliciesThatTheAPIServerTakes(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	for _, mode := range []string{"observe", "recommend", "oneshot", "canary", "auto"} {
		s.run(0, "init sts -l tier=db --name "+mode+" --type "+mode+" --profile java --apply --dry-run=server")
	}
	s.run(0, "init deploy/web --apply", "Created policy web")
	s.run(2, "init deploy/web --apply", "already has")
}
