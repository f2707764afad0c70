// Package steer holds the commands that instruct the agent. They write requests, policies
// and namespaces; the agent alone touches pods.
package steer

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// steering is the flags that pause, resume, promote and undo share.
type steering struct {
	*reporter

	scope *selection.Flags
	all   bool
}

func addSteering(cmd *cobra.Command, s *session.Session, allUsage string) *steering {
	st := &steering{reporter: addReporter(cmd, s), scope: selection.AddFlags(cmd, s)}
	cmd.Flags().BoolVar(&st.all, "all", false, allUsage)
	return st
}

// steered is what a command's arguments name, with what the command wants of each.
type steered struct {
	selection.Part

	policies  []*policyEdit
	workloads []*workloadEdit
}

// command returns one of the plugin's commands, for the same namespaces.
func (t *steered) command(words ...string) verdict.Command {
	if t.Namespace == "" {
		return ui.Attune(append(words, "-A")...)
	}
	return ui.Attune(append(words, "-n", t.Namespace)...)
}

// policyEdit is a policy that a command is about, or that sizes one of its workloads.
type policyEdit struct {
	*v1alpha1.AttunePolicy

	// whole is set if the policy was meant, and not some of its workloads.
	whole bool
	// chosen counts those of its workloads that the command is about.
	chosen int
	patch  policyPatch
	lines  []line
}

// standsFor reports whether the command reaches all that the policy sizes.
func (p *policyEdit) standsFor() bool {
	return p.whole || !p.ClusterWide() && int(p.Status.Workloads.Discovered) <= p.chosen
}

func (p *policyEdit) say(spans ...ui.Span) {
	ref := v1alpha1.RefTo(p.Name)
	asked := explain.Asked{Namespace: ref.Namespace(p.Namespace), Kind: ref.Kind(), Name: ref.Name}
	p.lines = append(p.lines, line{asked, append(ui.Text{ui.Plain.Of("Policy "), ui.Bold.Of(p.Name)}, spans...)})
}

// workloadEdit is a workload, with its request as it is stored and as it should be.
type workloadEdit struct {
	records []*v1alpha1.AttuneWorkload
	// policy is nil if it has none, or that may not be read.
	policy *policyEdit
	// stored has no resourceVersion if there is none yet.
	stored *v1alpha1.AttuneRequest
	spec   v1alpha1.AttuneRequestSpec
	lines  []line
}

func (w *workloadEdit) name() string { return summary.ShortName(w.spec.Kind, w.spec.Name) }

func (w *workloadEdit) asked() explain.Asked {
	return explain.Asked{Namespace: w.stored.Namespace, Kind: string(w.spec.Kind), Name: w.spec.Name}
}

func (w *workloadEdit) say(spans ...ui.Span) {
	w.lines = append(w.lines, line{w.asked(), append(ui.Text{ui.Bold.Of(w.name())}, spans...)})
}

// annotated returns the namespace's own policy, whose annotations can hold requests too, or nil.
func (w *workloadEdit) annotated() *policyEdit {
	if w.policy == nil || w.policy.ClusterWide() {
		return nil
	}
	return w.policy
}

// annotation returns the key under which the policy asks something for the whole workload.
func (w *workloadEdit) annotation(prefix string) string {
	return prefix + workload.MainName(w.records[0])
}

// undoOnPolicy returns the undo that the policy asks for the workload.
func (w *workloadEdit) undoOnPolicy() string {
	if p := w.annotated(); p != nil {
		return p.Annotations[w.annotation(v1alpha1.AnnotationPrefixUndo)]
	}
	return ""
}

func (w *workloadEdit) dropUndoOnPolicy() {
	if w.undoOnPolicy() != "" {
		w.policy.patch.annotate(w.annotation(v1alpha1.AnnotationPrefixUndo), nil)
	}
}

// nextTime returns now, or just after the last request if that came from a clock that is ahead.
// The agent takes the latest request for the one that counts.
func (w *workloadEdit) nextTime(now time.Time) metav1.Time {
	at := now.UTC().Truncate(time.Second)
	after := func(earlier time.Time) {
		if !at.After(earlier) {
			at = earlier.UTC().Add(time.Second)
		}
	}
	after(v1alpha1.ParseUndo(w.stored.Spec.Undo.String()).At.Time)
	if resume := w.stored.Spec.Resume; resume != nil {
		after(resume.At.Time)
	}
	after(v1alpha1.ParseUndo(w.undoOnPolicy()).At.Time)
	for _, record := range w.records {
		if last := record.Status.State.LastRequest; last != nil {
			earlier, _ := time.Parse(time.RFC3339, last.At)
			after(earlier)
		}
	}
	return metav1.NewTime(at)
}

// find reads what the arguments name. Writing to everything takes --all.
func (st *steering) find(cmd *cobra.Command, args []string) (*steered, error) {
	if len(args) == 0 && !st.all && st.scope.Selector == "" {
		return nil, cmdline.Misuse(cmd, "%s needs a policy, a workload, -l or --all", cmd.Name())
	}
	part, err := st.scope.One(cmd.Context(), args)
	if err != nil {
		return nil, err
	}
	found := &steered{Part: part}
	if err := found.readPolicies(cmd.Context(), *st.session.Flags.Namespace == "" || st.scope.AllNamespaces); err != nil {
		return nil, part.Cluster.Explain(err)
	}
	if err := found.readWorkloads(cmd.Context()); err != nil {
		return nil, part.Cluster.Explain(err)
	}
	if len(found.workloads) == 0 && (part.Narrowed || len(found.policies) == 0) {
		return nil, session.Problemf("there is nothing to %s %s", cmd.Name(), st.scope.Where([]selection.Part{part}))
	}
	st.withNamespaces = part.Namespace == "" || st.scope.AllNamespaces
	return found, nil
}

// readPolicies takes a cluster policy as a whole only if the command is not confined to a namespace.
func (t *steered) readPolicies(ctx context.Context, unconfined bool) error {
	if named := t.Policy; named != nil {
		t.policies = []*policyEdit{{AttunePolicy: named, whole: !t.Narrowed && (unconfined || !named.ClusterWide())}}
		return nil
	}
	var own v1alpha1.AttunePolicyList
	if err := t.Cluster.Reader.List(ctx, &own, client.InNamespace(t.Namespace)); err != nil {
		return err
	}
	for i := range own.Items {
		t.policies = append(t.policies, &policyEdit{AttunePolicy: &own.Items[i], whole: !t.Narrowed})
	}
	everything := t.Namespace == "" && !t.Narrowed
	clusterWide, err := gather.ClusterPolicies(ctx, t.Cluster.Reader)
	for i := range clusterWide {
		t.policies = append(t.policies, &policyEdit{AttunePolicy: clusterWide[i].In(""), whole: everything})
	}
	// A team need not be able to read the cluster policy that sizes its workloads.
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func (t *steered) readWorkloads(ctx context.Context) error {
	var list v1alpha1.AttuneRequestList
	if err := t.Cluster.Reader.List(ctx, &list, client.InNamespace(t.Namespace)); err != nil && !cannotUseRequests(err) {
		return err
	}
	stored, policies, workloads := map[client.ObjectKey]*v1alpha1.AttuneRequest{}, map[client.ObjectKey]*policyEdit{}, map[client.ObjectKey]*workloadEdit{}
	for i := range list.Items {
		stored[client.ObjectKeyFromObject(&list.Items[i])] = &list.Items[i]
	}
	for _, p := range t.policies {
		policies[policyKey(p.Namespace, p.Name)] = p
	}
	records := t.All()
	for i := range records {
		record := &records[i]
		key := requestKey(record)
		w := workloads[key]
		if w == nil {
			w = &workloadEdit{policy: policies[policyKey(record.Namespace, record.Spec.Policy)], stored: stored[key]}
			if w.stored == nil {
				w.stored = &v1alpha1.AttuneRequest{
					ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
					Spec:       v1alpha1.AttuneRequestSpec{Kind: record.Spec.Kind, Name: record.Spec.Name},
				}
			}
			if w.spec = *w.stored.Spec.DeepCopy(); w.policy != nil {
				w.policy.chosen++
			}
			workloads[key], t.workloads = w, append(t.workloads, w)
		}
		w.records = append(w.records, record)
	}
	return nil
}

func policyKey(namespace, name string) client.ObjectKey {
	return client.ObjectKey{Namespace: v1alpha1.RefTo(name).Namespace(namespace), Name: name}
}

func requestKey(record *v1alpha1.AttuneWorkload) client.ObjectKey {
	return client.ObjectKey{Namespace: record.Namespace, Name: workload.RequestName(record.Spec)}
}

// cannotUseRequests reports whether an error says that this user has no right to requests, or this cluster no CRD for them.
func cannotUseRequests(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || meta.IsNoMatchError(err)
}
