package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/review"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/survey"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// checker builds one report of `check`.
type checker struct {
	cluster       *session.Cluster
	template      *survey.Template
	prometheusURL string
	files         *contents
	bar           *ui.Progress

	measured int
}

// reviewed is a workload of the files, with what was found.
type reviewed struct {
	*entry

	change   review.Change
	findings []review.Finding
	// replaced is set if the files define the workload again further on. As with kubectl apply, that one counts.
	replaced bool
}

// fewNamespaces are read one by one. More are read in one go, if this user may.
const fewNamespaces = 3

func (c *checker) check(ctx context.Context) (*explain.Check, error) {
	c.bar.Say("Reading the cluster")
	all, namespaces := c.files.arrange(c.cluster.Namespace)
	names := slices.Sorted(maps.Keys(namespaces))
	groups := slices.Collect(slices.Chunk(names, 1))
	if len(names) > fewNamespaces && c.cluster.Reader.List(ctx, &appsv1.DeploymentList{}, client.Limit(1)) == nil {
		groups = [][]string{names}
	}
	skipped := c.files.skipped
	for _, group := range groups {
		cluster := *c.cluster
		if len(group) == 1 {
			cluster.Namespace = group[0]
		}
		s := survey.New(preview.New(ctx, &cluster, c.prometheusURL), selection.Scope{AllNamespaces: len(group) > 1}, c.template)
		s.Skipped = skipped
		var own []*namespace
		for _, name := range group {
			own = append(own, namespaces[name])
		}
		if err := c.review(ctx, s, own, len(all)); err != nil {
			return nil, err
		}
		skipped = s.Skipped
	}
	report := reportOf(all)
	report.At, report.Skipped = metav1.NewTime(c.cluster.Now().UTC()), skipped
	return report, ctx.Err()
}

// review fails if any usage cannot be read: a check that passes must have looked.
func (c *checker) review(ctx context.Context, s *survey.Survey, namespaces []*namespace, total int) error {
	var items []*survey.Item
	var owners []*reviewed
	for _, ns := range namespaces {
		var quotas []corev1.ResourceQuota
		for _, r := range ns.workloads {
			item, err := r.prepare(ctx, s, ns)
			if err != nil {
				return err
			}
			items, owners, quotas = append(items, item), append(owners, r), item.Quotas.Value
			r.findings = r.change.Template()
		}
		// Without the pods, what a rollout frees is unknown. The survey has noted that.
		if _, err := s.Gatherer.Pods(ctx, items[len(items)-1].Workload.Value); err == nil {
			ns.reviewQuotas(quotas)
		}
	}
	_, err := s.Measure(ctx, items, func(i int, result open.Result) {
		history := &review.History{Range: result.Range(), Evidence: result.Evidence, Missing: result.Message}
		// Samples that give no evidence may be another workload's.
		if result.Evidence != nil {
			history.Tracks, history.Receipt = result.Tracks(), decide.Decide(items[i].Snapshot).Status.Receipt
		}
		owners[i].findings = append(owners[i].findings, owners[i].change.Usage(history)...)
		items[i].Measured = nil
		c.measured++
		c.bar.Set("Reading usage", c.measured, total)
	})
	return err
}

// prepare sets the workload beside the cluster's. Its usage is found through that one, if there is one.
func (r *reviewed) prepare(ctx context.Context, s *survey.Survey, ns *namespace) (*survey.Item, error) {
	live, err := s.Gatherer.Workload(ctx, r.Namespace, r.Kind, r.Name)
	if gather.Gone(err) {
		live = nil
	} else if err != nil {
		return nil, s.Cluster.Explain(err)
	}
	if r.TemplateRef != nil && len(r.Template.Spec.Containers) == 0 {
		if err := s.Gatherer.Complete(ctx, r.Workload); err != nil {
			return nil, session.Problemf("%w", err).Fixf("Add the object that holds its pod template to -f.")
		}
	}
	item, err := s.Prepare(ctx, cmp.Or(live, r.Workload))
	if err != nil {
		return nil, err
	}
	// No finding depends on these, so it is no loss if they cannot be read.
	unneeded := []string{item.AllNodes.Why(), item.VPAs.Why(), item.Surges.Why()}
	s.Skipped = slices.DeleteFunc(s.Skipped, func(what string) bool { return slices.Contains(unneeded, what) })
	r.change = review.Change{
		Live:     review.Version{Workload: live, LimitRanges: item.LimitRanges.Value, HPAs: item.HPAs.Value},
		Proposed: review.Version{Workload: r.Workload, LimitRanges: applied(item.LimitRanges.Value, ns.ranges), HPAs: ns.hpasOf(r.Workload, item.HPAs.Value)},
		Pods:     item.Pods.Value, Settings: item.Settings.Value, Cluster: item.Cluster,
	}
	replicas := review.Replicas(r.replicas, live, r.change.Proposed.HPAs)
	if live == nil && r.Kind == v1alpha1.KindDaemonSet {
		replicas = r.nodes(ctx, s)
	}
	return item, r.scale(replicas)
}

// nodes counts those that would run a new DaemonSet. It is 1 for a user who may not list them.
func (r *reviewed) nodes(ctx context.Context, s *survey.Survey) (count int32) {
	all, err := s.Gatherer.AllNodes(ctx)
	if err != nil {
		s.Skip("the number of nodes, so a new DaemonSet counts as one pod")
		return 1
	}
	takes := workload.MayRunOn(&r.Template.Spec)
	for _, node := range all {
		if takes(node) {
			count++
		}
	}
	return count
}

func reportOf(all []*reviewed) *explain.Check {
	report := &explain.Check{Findings: []explain.Finding{}, Workloads: []explain.CheckedWorkload{}}
	var lines manifest.Finder
	var bySeverity [review.Error + 1][]explain.Finding
	for _, r := range all {
		at := func(field review.Field) explain.Manifest {
			file, line := r.locate(&lines, field)
			return explain.Manifest{Namespace: r.Namespace, Kind: r.Kind, Name: r.Name, File: file, Line: line}
		}
		for _, f := range r.findings {
			bySeverity[f.Severity] = append(bySeverity[f.Severity], explain.Finding{
				Reason: string(f.Reason), Severity: f.Severity.String(), Manifest: at(f.Field), Container: f.Container, Message: f.Message, Fix: f.Fix,
			})
		}
		if r.replaced {
			continue
		}
		before, after := r.change.Cost()
		report.MonthlyCostChangeMicros += after - before
		report.Workloads = append(report.Workloads, explain.CheckedWorkload{
			Manifest: at(review.Field{}), New: r.change.Live.Workload == nil, Replicas: r.Replicas, MonthlyCostBeforeMicros: before, MonthlyCostAfterMicros: after,
		})
	}
	for _, findings := range slices.Backward(bySeverity[:]) {
		report.Findings = append(report.Findings, findings...)
	}
	return report
}
