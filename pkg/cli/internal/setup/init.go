// Package setup is the init command.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

type options struct {
	name, selector, prometheus, file string
	mode, profile                    *cmdline.ChoiceFlag
	apply                            bool
	dryRun                           *cmdline.DryRunFlag
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [KIND/NAME | KIND -l SELECTOR]",
		Short: "Write a first policy, by questions or by flags",
		Long: `Write an AttunePolicy to standard output, to a file, or to the cluster. With no
			workload named, it asks a few questions; with one, it asks none and needs no cluster.`,
		Example: `
			# Answer the questions, and create the policy
			kubectl attune init --apply

			# In a script
			kubectl attune init deploy/checkout --type Auto --file checkout.yaml

			# Every Deployment with a label
			kubectl attune init deploy -l tier=web --name web | kubectl apply -f -`,
		Args: cmdline.AtMost(2), ValidArgsFunction: selection.CompleteFromCluster(s, selection.SizableNames),
	}
	o := &options{
		mode:    cmdline.AddChoiceFlag(cmd, "type", "Recommend", "What the policy does", "Observe", "Recommend", "OneShot", "Canary", "Auto"),
		profile: cmdline.AddChoiceFlag(cmd, "profile", "generic", "The containers' runtime", "generic", "golang", "java", "python", "nodejs"),
		dryRun:  cmdline.AddDryRunFlag(cmd),
	}
	cmd.Flags().StringVar(&o.name, "name", "", "The policy's `name`, if not the workload's")
	cmd.Flags().StringVarP(&o.selector, "selector", "l", "", "Size the workloads whose labels match this `selector`")
	cmd.Flags().StringVar(&o.prometheus, "prometheus", "", "Prometheus's `URL` inside the cluster, if the defaults or discovery do not give it")
	cmd.Flags().StringVar(&o.file, "file", "", "Write the policy to this new `file`")
	cmd.Flags().BoolVar(&o.apply, "apply", false, "Create the policy in the cluster")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return o.run(cmd, s, args) }
	return cmd
}

func (o *options) run(cmd *cobra.Command, s *session.Session, args []string) error {
	asking := len(args) == 0 && o.selector == ""
	cluster, err := s.Open(cmd.Context())
	if err != nil && (asking || o.apply) {
		return err
	}
	namespace := *s.Flags.Namespace
	if cluster != nil {
		namespace = cluster.Namespace
	}
	if asking {
		if args, err = o.ask(cmd, s, cluster); err != nil {
			return err
		}
	}
	policy, err := o.policy(cmd, cluster, namespace, args)
	if err != nil {
		return err
	}
	if errs := settings.ValidatePolicy(policy); len(errs) > 0 {
		return session.Problemf("the policy would be invalid: %w", errs)
	}
	return o.write(cmd.Context(), s, cluster, policy)
}

func (o *options) policy(cmd *cobra.Command, cluster *session.Cluster, namespace string, args []string) (*v1alpha1.AttunePolicy, error) {
	policy := &v1alpha1.AttunePolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "AttunePolicy"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace},
	}
	var err error
	if policy.Spec.TargetRef, err = o.target(cmd, cluster, args); err != nil {
		return nil, err
	}
	if policy.Name = cmp.Or(o.name, policy.Spec.TargetRef.Name); policy.Name == "" {
		return nil, cmdline.Misuse(cmd, "a policy with a selector needs --name")
	}
	policy.Spec.UpdateStrategy.Type = v1alpha1.UpdateType(o.mode.Value)
	if policy.Spec.UpdateStrategy.Type == v1alpha1.UpdateCanary {
		policy.Spec.UpdateStrategy.Canary = &v1alpha1.Canary{Percentage: new(int32(10)), ObservationPeriod: "10m"}
	}
	if profile := v1alpha1.RuntimeProfile(o.profile.Value); profile != v1alpha1.ProfileGeneric {
		policy.Spec.RuntimeProfile = profile
	}
	if o.prometheus != "" {
		policy.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: o.prometheus}
	}
	return policy, nil
}

func (o *options) target(cmd *cobra.Command, cluster *session.Cluster, args []string) (v1alpha1.TargetRef, error) {
	if o.selector == "" {
		target, err := selection.ParseTarget(args)
		if err != nil || target.Kind == nil {
			return v1alpha1.TargetRef{}, cmp.Or(err, cmdline.Misuse(cmd, "name the workload with its kind, as in deploy/%s", target.Name))
		}
		// Only the pods can tell how an unknown kind is spelled, unless it is written as a record has it.
		if group, kind := target.Kind.Name.Split(); !target.Kind.Name.Known() && (group == "" || !unicode.IsUpper(rune(kind[0]))) {
			var found []*workload.Workload
			if cluster != nil {
				found, _ = selection.Sizable(cmd.Context(), cluster) // Resolve says what is missing
			}
			target, err = target.Resolve(found)
		}
		return v1alpha1.TargetRefTo(target.Kind.Name, target.Name), err
	}
	kind := workload.ParseKind(cmp.Or(strings.Join(args, "/"), "deployment"))
	if kind == nil {
		return v1alpha1.TargetRef{}, cmdline.Misuse(cmd, "with -l, name a kind such as deploy or sts, and no workload")
	}
	selector, err := metav1.ParseToLabelSelector(o.selector)
	if err != nil {
		return v1alpha1.TargetRef{}, session.Problemf("%q is not a selector that a policy can hold: %w", o.selector, err).
			Fixf("Write it as in `-l tier=web` or `-l 'env notin (dev)'`.")
	}
	return v1alpha1.TargetRef{Kind: kind.Name, Selector: selector}, nil
}

func (o *options) write(ctx context.Context, s *session.Session, cluster *session.Cluster, policy *v1alpha1.AttunePolicy) error {
	manifest, err := cmdline.Encode(cmdline.FormatYAML, policy)
	if err != nil {
		return err
	}
	if o.file == "" && !o.apply || *o.dryRun != cmdline.DryRunNone {
		if _, err := s.Out.Write(manifest); err != nil {
			return err
		}
	}
	p := s.Stderr()
	if o.file != "" {
		if *o.dryRun == cmdline.DryRunNone {
			if err := s.Uninterrupted(func() error { return writeNewFile(o.file, manifest) }); err != nil {
				return err
			}
		}
		o.dryRun.Done(p, ui.Plain.Of("Wrote "+o.file+". Preview it with "), p.Command(ui.Attune("explain", "-f", o.file)))
	}
	if o.apply {
		err := o.dryRun.Send(cluster, func(c client.Client) error { return c.Create(ctx, policy) })
		if apierrors.IsAlreadyExists(err) {
			return session.Problemf("namespace %q already has a policy %q", policy.Namespace, policy.Name).
				Fixf("Choose another name with --name, or edit it:").Run(verdict.Kubectl("edit", "ap", "-n", policy.Namespace, policy.Name))
		} else if err != nil {
			return cluster.Explain(err)
		}
		o.dryRun.Done(p, ui.Plain.Of("Created policy "), ui.Bold.Of(policy.Name), ui.Plain.Of(". Next: "),
			p.Command(ui.Attune("explain", "-n", policy.Namespace, policy.Name)))
		warnIfMissing(ctx, s, cluster, policy.Spec.TargetRef)
	}
	return nil
}

// warnIfMissing refuses nothing, since a policy may come before its workload.
func warnIfMissing(ctx context.Context, s *session.Session, cluster *session.Cluster, target v1alpha1.TargetRef) {
	if target.Name == "" {
		return
	}
	if _, err := (&gather.Gatherer{Reader: cluster.Reader}).Workload(ctx, cluster.Namespace, target.WorkloadKind(), target.Name); gather.Gone(err) {
		s.Warn(fmt.Sprintf("namespace %q has no %s %q, so the policy waits for one", cluster.Namespace, target.Kind, target.Name))
	}
}

func writeNewFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // The user's own manifest, for Git.
	if errors.Is(err, fs.ErrExist) {
		return session.Problemf("%s exists, and is left as it is", path).Fixf("Choose another --file, or remove it.")
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
