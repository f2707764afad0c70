package checks

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

func kubernetesVersion(ctx context.Context, v *view.View) (check.Outcome, error) {
	info, err := v.Version(ctx)
	if err != nil {
		return check.Outcome{}, err
	}
	cluster, err := v.Resizing(ctx)
	if err == nil && cluster.Minor < workload.OldestMinor {
		return check.Found(check.Finding{
			Severity: ifResizing(ctx, v),
			Cause:    fmt.Sprintf("Kubernetes 1.%d cannot resize pods in place", cluster.Minor),
			Fix:      fmt.Sprintf("upgrade to 1.%d or later; a scan works meanwhile", workload.OldestMinor+1),
			Commands: kubectl("attune", "scan"),
		}), nil
	}
	return check.Fine("Kubernetes %s", info.GitVersion), err
}

func podsResize(ctx context.Context, v *view.View) (check.Outcome, error) {
	cluster, err := v.Resizing(ctx)
	if err != nil || cluster.Resize {
		return check.Fine("pods/resize is served"), err
	}
	return check.Found(check.Finding{
		Severity: ifResizing(ctx, v),
		Cause:    "the API server does not serve pods/resize, so no pod can be resized in place",
		Fix:      "turn on the InPlacePodVerticalScaling feature gate on the control plane and every kubelet; it is on by default from 1.33",
	}), nil
}

// ifResizing fails unless there are policies and none of them resizes.
func ifResizing(ctx context.Context, v *view.View) check.Severity {
	policies, _ := view.Policies(ctx, v) // before an install, the question is whether resizing would work
	if len(policies) == 0 || slices.ContainsFunc(policies, func(p *view.Policy) bool { return p.Unseen != nil || p.Settings.Update.Type.Resizes() }) {
		return check.Fail
	}
	return check.Note
}

// kubeletVersions names the nodes on which less can be resized than the API server allows.
func kubeletVersions(ctx context.Context, v *view.View) (check.Outcome, error) {
	cluster, _ := v.Resizing(ctx) // kubernetes-version reports a failure
	nodes, err := view.List(ctx, v, &corev1.NodeList{}, view.Everywhere)
	outcome := check.Fine("no kubelet is too old for what the API server can resize")
	for i := range nodes.Items {
		node := &nodes.Items[i]
		if lacks := lostOn(cluster.On(node), cluster); lacks != "" {
			outcome.Add(check.Finding{
				Object: check.Object{Kind: "Node", Name: node.Name},
				Cause:  cluster.On(node).Name() + " " + lacks, Fix: "upgrade the node",
			})
		}
	}
	return outcome, err
}

// lostOn says the largest thing that a kubelet cannot do and its API server can, if any.
func lostOn(kubelet, server workload.Cluster) string {
	switch {
	case kubelet.KubeletTooOld():
		return "resizes no pod"
	case kubelet.KubeletMayNotResize():
		return "resizes no pod by default, so pods that may start there are not sized at creation"
	case kubelet.LowersMemoryLimits() != server.LowersMemoryLimits():
		return "cannot lower a memory limit in place"
	case kubelet.ResizesPodLevelResources() != server.ResizesPodLevelResources():
		return "cannot resize a pod that has spec.resources"
	default:
		return ""
	}
}

// cgroupV2 goes by a kubelet metric, because no field of a Node gives the version.
func cgroupV2(ctx context.Context, v *view.View) (check.Outcome, error) {
	all, err := backends(ctx, v)
	if err != nil {
		return check.Outcome{}, err
	}
	for _, b := range all {
		switch {
		case b.CgroupV1 > 0:
			return check.Found(check.Finding{
				Cause: "cgroup v1 is in use on " + text.Plural(b.CgroupV1, "node") + ", where a resize is less reliable",
				Fix:   "move to a node image with cgroup v2; the query `kubelet_cgroup_version == 1` lists the nodes",
			}), nil
		case b.CgroupV2 > 0:
			return check.Fine("cgroup v2 on %s", text.Plural(b.CgroupV2, "node")), nil
		}
	}
	switch i := slices.IndexFunc(all, func(b *backend) bool { return b.Cause == "" }); {
	case i < 0:
		return check.Skip("%s", unprobed(all)), nil
	case all[i].ManyClusters:
		return check.Skip("the store holds other clusters' nodes too"), nil
	case all[i].NoCgroups:
		return check.Fine("no kubelet reports cgroup v1"), nil
	default:
		return check.Found(check.Finding{
			Cause: "could not determine whether the nodes use cgroup v2, since the query gave no answer",
			Fix:   "run doctor again, or run `stat -fc %T /sys/fs/cgroup` on a node; v2 gives cgroup2fs",
		}), nil
	}
}
