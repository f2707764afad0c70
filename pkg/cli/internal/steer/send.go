package steer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

const parallelWrites = 16

// line is what a command says of one object.
type line struct {
	explain.Asked

	text ui.Text
}

// reporter prints what a command has done as it goes or, with -o, at its end.
type reporter struct {
	session *session.Session
	dryRun  *cmdline.DryRunFlag
	output  *cmdline.OutputFlag
	// withNamespaces puts each line's namespace before it.
	withNamespaces bool
	report         explain.Steering
}

func addReporter(cmd *cobra.Command, s *session.Session) *reporter {
	return &reporter{session: s, dryRun: cmdline.AddDryRunFlag(cmd), output: cmdline.AddOutputFlag(cmd), report: explain.Steering{Requests: []explain.Asked{}}}
}

func (r *reporter) placed(namespace string, text ui.Text) ui.Text {
	if !r.withNamespaces || namespace == "" {
		return text
	}
	return append(ui.Text{ui.Plain.Of(namespace + ": ")}, text...)
}

func (r *reporter) done(lines ...line) {
	for _, l := range lines {
		var message strings.Builder
		for _, span := range l.text {
			message.WriteString(span.Text)
		}
		l.Message = message.String()
		if r.report.Requests = append(r.report.Requests, l.Asked); !r.output.Structured() {
			r.dryRun.Done(r.session.Stdout(), r.placed(l.Namespace, l.text)...)
		}
	}
}

// finish prints the structured report, also of a command that failed halfway.
func (r *reporter) finish(err error) error {
	r.report.DryRun = *r.dryRun != cmdline.DryRunNone
	return cmp.Or(r.output.Print(r.session, r.report, func(*ui.Printer) {}), err)
}

// send writes all that was asked. It goes on past a refusal, since in an incident the rest is still wanted.
func (st *steering) send(ctx context.Context, t *steered) error {
	errs := make([]error, len(t.workloads)+len(t.policies))
	workqueue.ParallelizeUntil(ctx, parallelWrites, len(t.workloads), func(i int) { errs[i] = t.workloads[i].send(ctx, t.Cluster, st.dryRun) })
	onPolicy := map[*workloadEdit]bool{}
	for i, w := range t.workloads {
		if cannotUseRequests(errs[i]) && w.moveToPolicy() {
			errs[i], onPolicy[w] = nil, true
		} else if cannotUseRequests(errs[i]) && !apierrors.IsForbidden(errs[i]) {
			errs[i] = session.Problemf("the cluster has no AttuneRequest CRD").Fixf("Helm does not add CRDs on an upgrade. For the command that does:").Run(ui.Attune("doctor"))
		}
	}
	refused := map[*policyEdit]error{}
	for i, p := range t.policies {
		if refused[p] = p.send(ctx, t.Cluster, st.dryRun); refused[p] == nil {
			st.done(p.lines...)
		}
		errs[len(t.workloads)+i] = refused[p]
	}
	for i, w := range t.workloads {
		if errs[i] == nil && (refused[w.policy] == nil || !onPolicy[w] && w.edited()) && ctx.Err() == nil {
			st.done(w.lines...)
		}
	}
	failed := slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(failed) > 1 {
		st.session.Warn(fmt.Sprintf("%d writes were refused; this is the first", len(failed)))
	}
	return t.Cluster.Explain(cmp.Or(append(failed, ctx.Err())...))
}

func (w *workloadEdit) edited() bool { return !equality.Semantic.DeepEqual(w.spec, w.stored.Spec) }

// send patches only the fields that differ, so that one person's pause does not drop another's undo.
func (w *workloadEdit) send(ctx context.Context, cluster *session.Cluster, dryRun *cmdline.DryRunFlag) error {
	if !w.edited() {
		return nil
	}
	wanted := w.stored.DeepCopy()
	wanted.Spec = *w.spec.DeepCopy()
	return dryRun.Send(cluster, func(c client.Client) error {
		if w.stored.ResourceVersion == "" {
			if err := c.Create(ctx, wanted.DeepCopy()); !apierrors.IsAlreadyExists(err) {
				return err
			}
		}
		return c.Patch(ctx, wanted, client.MergeFrom(w.stored))
	})
}

// moveToPolicy asks through the policy's annotations, for someone who may only patch the
// policy. It reports whether they can say all that was asked.
func (w *workloadEdit) moveToPolicy() bool {
	p, was, is := w.annotated(), &w.stored.Spec, &w.spec
	switch {
	case p == nil, was.Paused, was.Undo != nil, is.Paused && !p.standsFor():
		return false
	case is.Undo != nil && (is.Undo.Recreate || is.Undo.To == v1alpha1.UndoEarlier):
		return false
	}
	if is.Undo != nil {
		p.patch.annotate(w.annotation(v1alpha1.AnnotationPrefixUndo), new(is.Undo.String()))
	}
	if is.Resume.String() != was.Resume.String() {
		p.patch.annotate(w.annotation(v1alpha1.AnnotationPrefixResume), new(is.Resume.String()))
	}
	for _, record := range w.records {
		if i := slices.IndexFunc(is.Promote, func(asked v1alpha1.Promotion) bool { return asked.Record == record.UID }); i >= 0 {
			p.patch.annotate(v1alpha1.AnnotationPrefixPromote+record.Name, new(fmt.Sprintf("%d@%s", is.Promote[i].Change, record.UID)))
		}
	}
	return true
}

// policyPatch is a JSON merge patch of a policy, or of a namespace's metadata. A nil annotation is removed.
type policyPatch struct {
	Metadata struct {
		Annotations map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata,omitzero"`
	Spec struct {
		Paused *bool `json:"paused,omitempty"`
	} `json:"spec,omitzero"`
}

func (p *policyPatch) annotate(key string, value *string) {
	if p.Metadata.Annotations == nil {
		p.Metadata.Annotations = map[string]*string{}
	}
	p.Metadata.Annotations[key] = value
}

func (p *policyPatch) send(ctx context.Context, cluster *session.Cluster, object client.Object, dryRun *cmdline.DryRunFlag) error {
	if p.Metadata.Annotations == nil && p.Spec.Paused == nil {
		return nil
	}
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return dryRun.Send(cluster, func(c client.Client) error { return c.Patch(ctx, object, client.RawPatch(types.MergePatchType, body)) })
}

func (p *policyEdit) send(ctx context.Context, cluster *session.Cluster, dryRun *cmdline.DryRunFlag) error {
	if ref := v1alpha1.RefTo(p.Name); ref.Cluster {
		return p.patch.send(ctx, cluster, &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: ref.Name}}, dryRun)
	}
	return p.patch.send(ctx, cluster, p.DeepCopy(), dryRun)
}

// run makes a command that asks something of what its arguments name. If there was nothing to ask, it ends with none.
func (st *steering) run(ask func(*steered), none func(*steered) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		t, err := st.find(cmd, args)
		if err != nil {
			return err
		}
		ask(t)
		if err = st.send(cmd.Context(), t); err == nil && len(st.report.Requests) == 0 {
			err = none(t)
		}
		return st.finish(err)
	}
}
