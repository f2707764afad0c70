package steer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// freezing is one run of freeze or unfreeze.
type freezing struct {
	*reporter

	all        bool
	cluster    *session.Cluster
	namespaces []corev1.Namespace
	policies   []v1alpha1.AttuneClusterPolicy
	edits      []annotationEdit
}

// annotationEdit is a write to a namespace or a cluster policy.
type annotationEdit struct {
	object client.Object
	patch  policyPatch
	line   line
}

// NewFreeze returns the freeze command.
func NewFreeze(s *session.Session) *cobra.Command {
	return addFreezing(&cobra.Command{
		Use:   "freeze",
		Short: "Stop new changes in a namespace, or everywhere",
		Long: `Annotate namespaces with attune.io/freeze=true. Pods keep their sizes, and new pods start at their
			template's. Reverts and undos still run. It works with the agent down, and edits no policy's spec.

			With -A, a namespace that is made later is frozen too, as far as a cluster policy sizes it.`,
		Example: `
			# The first step in an incident
			kubectl attune freeze -A

			# One namespace
			kubectl attune freeze -n shop`,
	}, s, (*freezing).freeze)
}

// NewUnfreeze returns the unfreeze command.
func NewUnfreeze(s *session.Session) *cobra.Command {
	return addFreezing(&cobra.Command{
		Use:   "unfreeze",
		Short: "Lift a freeze",
		Long: `Lift one namespace's freeze, whoever made it. With -A, lift only what ` + "`freeze -A`" + ` froze.

			A pause and an undo stay until ` + "`resume`" + `.`,
		Example: `
			# After an incident
			kubectl attune unfreeze -A

			# One namespace
			kubectl attune unfreeze -n shop`,
	}, s, (*freezing).unfreeze)
}

func addFreezing(cmd *cobra.Command, s *session.Session, ask func(*freezing, context.Context) error) *cobra.Command {
	f := &freezing{reporter: addReporter(cmd, s)}
	cmdline.AddAllNamespacesFlag(cmd, &f.all)
	cmd.Args, cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return session.Problemf("%s takes no argument", cmd.Name()).Fixf("Name a namespace with -n, or pass -A. For one workload, there are pause and resume.")
		}
		return nil
	}, cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if f.cluster, err = s.Open(cmd.Context()); err != nil {
			return err
		}
		if err := f.read(cmd.Context()); err != nil {
			return f.explain(err)
		}
		return f.finish(f.explain(ask(f, cmd.Context())))
	}
	return cmd
}

func (f *freezing) explain(err error) error {
	if apierrors.IsForbidden(err) && !f.all {
		return session.Problemf("%w", err).Fixf("A freeze needs the right to patch the namespace. The edit role is enough for this:").
			Run(ui.Attune("pause", "--all", "-n", f.cluster.Namespace))
	}
	return f.cluster.Explain(err)
}

func (f *freezing) read(ctx context.Context) (err error) {
	if f.policies, err = gather.ClusterPolicies(ctx, f.cluster.Reader); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	if !f.all {
		f.namespaces = make([]corev1.Namespace, 1)
		return f.cluster.Reader.Get(ctx, client.ObjectKey{Name: f.cluster.Namespace}, &f.namespaces[0])
	}
	var list corev1.NamespaceList
	err = f.cluster.Reader.List(ctx, &list)
	f.namespaces = list.Items
	return err
}

func isFrozen(ns *corev1.Namespace) bool {
	return workload.IsTrue(ns.Annotations[v1alpha1.AnnotationFreeze])
}

func withAll(object client.Object) bool {
	return object.GetAnnotations()[v1alpha1.AnnotationFrozenWithAll] != ""
}

func (f *freezing) editNamespace(ns *corev1.Namespace, freeze, mark *string, words string) {
	edit := annotationEdit{object: ns.DeepCopy(), line: line{explain.Asked{Kind: "Namespace", Name: ns.Name}, ui.Text{ui.Plain.Of("Namespace "), ui.Bold.Of(ns.Name), ui.Plain.Of(words)}}}
	edit.patch.annotate(v1alpha1.AnnotationFreeze, freeze)
	edit.patch.annotate(v1alpha1.AnnotationFrozenWithAll, mark)
	f.edits = append(f.edits, edit)
}

func (f *freezing) editPolicy(policy *v1alpha1.AttuneClusterPolicy, mark *string, words string) {
	ref := v1alpha1.PolicyRef{Cluster: true, Name: policy.Name}
	edit := annotationEdit{object: policy.DeepCopy(), line: line{explain.Asked{Kind: ref.Kind(), Name: ref.Name}, ui.Text{ui.Plain.Of("Policy "), ui.Bold.Of(ref.String()), ui.Plain.Of(words)}}}
	edit.patch.annotate(v1alpha1.AnnotationFrozenWithAll, mark)
	f.edits = append(f.edits, edit)
}

func (f *freezing) freeze(ctx context.Context) error {
	var mark *string
	if f.all && len(f.namespaces) > 0 {
		// The API server's own time tells the later namespaces from these.
		newest := slices.MaxFunc(f.namespaces, func(a, b corev1.Namespace) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		mark = new(newest.CreationTimestamp.UTC().Format(time.RFC3339))
	}
	for i := range f.namespaces {
		// A namespace that is frozen by its name stays so after unfreeze -A.
		if ns := &f.namespaces[i]; !isFrozen(ns) || !f.all && withAll(ns) {
			f.editNamespace(ns, new("true"), mark, " is frozen.")
		}
	}
	for i := range f.policies {
		if policy := &f.policies[i]; f.all && !withAll(policy) {
			f.editPolicy(policy, mark, " changes nothing in a namespace that is made from now on.")
		}
	}
	if len(f.edits) == 0 {
		f.session.Stderr().Wrapf("Already frozen.")
		return nil
	}
	err := f.send(ctx, " are frozen.")
	if err == nil {
		f.session.Stderr().Wrapf("Pods keep their sizes, and only reverts and undos run. To take them back: %s", f.command("undo", "--all", "--to", "original", "--wait"))
	}
	return err
}

func (f *freezing) unfreeze(ctx context.Context) error {
	var staying []string
	for i := range f.namespaces {
		ns := &f.namespaces[i]
		later := !f.all && slices.ContainsFunc(f.policies, func(p v1alpha1.AttuneClusterPolicy) bool {
			return workload.FrozenSince(ns, p.Annotations[v1alpha1.AnnotationFrozenWithAll])
		})
		switch {
		case later || !f.all && isFrozen(ns) && slices.ContainsFunc(f.policies, func(p v1alpha1.AttuneClusterPolicy) bool { return withAll(&p) }):
			// Without the annotation, a cluster policy's freeze could reach it.
			f.editNamespace(ns, new("false"), nil, " is no longer frozen.")
		case withAll(ns) || !f.all && isFrozen(ns):
			f.editNamespace(ns, nil, nil, " is no longer frozen.")
		case isFrozen(ns):
			staying = append(staying, ns.Name)
		}
	}
	for i := range f.policies {
		if policy := &f.policies[i]; f.all && withAll(policy) {
			f.editPolicy(policy, nil, " may change new namespaces again.")
		}
	}
	err := f.send(ctx, " are no longer frozen.")
	if f.report.StillFrozen = staying; len(staying) > 0 {
		f.session.Stderr().Wrapf("Still frozen, since that was not the work of `freeze -A`: %s. To lift one: %s", text.List(staying, 20), ui.Attune("unfreeze", "-n", staying[0]))
	}
	if len(f.edits) == 0 {
		f.session.Stderr().Wrapf("Nothing was unfrozen.")
	} else if err == nil {
		f.session.Stderr().Wrapf("Pauses and undos stay. To end the undos: %s", f.command("resume", "--all", "--keep-paused"))
	}
	return err
}

func (f *freezing) command(words ...string) v1alpha1.Command {
	if f.all {
		return ui.Attune(append(words, "-A")...)
	}
	return ui.Attune(append(words, "-n", f.cluster.Namespace)...)
}

// send goes on past a refusal. Many namespaces get one line.
func (f *freezing) send(ctx context.Context, summary string) error {
	const listed = 5
	errs := make([]error, len(f.edits))
	workqueue.ParallelizeUntil(ctx, parallelWrites, len(errs), func(i int) {
		errs[i] = client.IgnoreNotFound(f.edits[i].patch.send(ctx, f.cluster, f.edits[i].object, f.dryRun))
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var namespaces, policies []line
	var refused []string
	for i, edit := range f.edits {
		switch {
		case errs[i] != nil:
			refused = append(refused, edit.line.Name)
		case edit.line.Kind == "Namespace":
			namespaces = append(namespaces, edit.line)
		default:
			policies = append(policies, edit.line)
		}
	}
	if len(namespaces) > listed && !f.output.Structured() {
		namespaces = []line{{text: ui.Text{ui.Bold.Of(text.Plural(len(namespaces), "namespace")), ui.Plain.Of(summary)}}}
	}
	if f.done(slices.Concat(namespaces, policies)...); len(refused) > 1 {
		return fmt.Errorf("%s could not be written: %w", text.List(refused, 20), cmp.Or(errs...))
	}
	return cmp.Or(errs...)
}
