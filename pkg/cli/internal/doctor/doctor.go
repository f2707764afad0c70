// Package doctor is the doctor command.
package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/source/reach"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/doctor"
)

type options struct {
	doctor.Options

	session       *session.Session
	allNamespaces bool
	bundle, from  string
	target        selection.Target
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [POLICY | KIND/NAME]",
		Short: "Find what keeps Attune from working, and how to fix it",
		Long: `Check the cluster, the agent, the metrics backend and the policies of a namespace.
			Each finding names its cause and a fix. It only reads, and sends no credential to Prometheus.

			The exit code is 1 if something that was asked for cannot happen. Warnings, notes and skipped checks leave it at 0.`,
		Example: `
			# The cluster, and this namespace's policies
			kubectl attune doctor

			# Every namespace, with a line for each check
			kubectl attune doctor -A -o wide

			# One workload, without a finding that is understood
			kubectl attune doctor deploy/checkout --ignore QoSClassChange

			# Save a support bundle, and read it somewhere else
			kubectl attune doctor -n shop --bundle shop.tar.gz
			kubectl attune doctor --from shop.tar.gz`,
		Args:              cmdline.AtMost(2),
		ValidArgsFunction: selection.CompleteTargets(s),
	}
	o, output := &options{session: s}, cmdline.AddOutputFlag(cmd, cmdline.FormatWide)
	cmdline.AddAllNamespacesFlag(cmd, &o.allNamespaces)
	cmd.Flags().StringVar(&o.PrometheusURL, "prometheus-url", "", "Query Prometheus at this `URL`, such as a port-forward's")
	cmd.Flags().StringSliceVar(&o.Ignore, "ignore", nil, "Leave out the findings with this `ID`, which ends each one in parentheses")
	cmd.Flags().DurationVar(&o.Timeout, "timeout", doctor.DefaultTimeout, "Give each check this long")
	cmd.Flags().StringVar(&o.bundle, "bundle", "", "Also write a support bundle, without secrets, to this `file`")
	cmd.Flags().StringVar(&o.from, "from", "", cmdline.FromUsage)
	cmdline.RefuseTogether(cmd, "from", "bundle", "a bundle is made from a cluster")
	cmdline.RefuseTogether(cmd, "from", "prometheus-url", "a bundle holds the answers that Prometheus gave")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := o.complete(args); err != nil {
			return err
		}
		found, err := o.run(cmd.Context())
		if found == nil {
			return err
		}

		if err := output.Print(s, found, func(p *ui.Printer) { printDoctor(p, found, output.Wide()) }); err != nil {
			return err
		}
		switch {
		case err != nil:
			return err
		case o.bundle != "":
			s.Stderr().Wrap(ui.Prose(fmt.Sprintf("Wrote %s. It holds names, labels and sizes, but no secrets.", o.bundle))...)
		}
		if found.Failed() {
			return session.ErrFinding
		}
		return nil
	}
	return cmd
}

func (o *options) complete(args []string) error {
	target, err := selection.ParseTarget(args)
	switch {
	case err != nil:
		return err
	case o.Timeout <= 0:
		return session.Problemf("--timeout must be positive").Fixf("Write it as in `--timeout 1m`.")
	}
	o.target, o.Connection = target, o.session.Connection()
	if o.PrometheusURL == "" {
		return nil
	}
	o.PrometheusURL = reach.WithScheme(o.PrometheusURL)
	if u, err := url.Parse(o.PrometheusURL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return session.Problemf("--prometheus-url is not an http or https address").Fixf("Write it as in `http://localhost:9090`.")
	}
	return nil
}

func (o *options) narrowTo(target selection.Target) {
	if o.Policy = target.Name; target.Kind != nil {
		o.Policy, o.Kind, o.Workload = "", target.Kind.Name, target.Name
	}
}

// run returns both a report and an error if only the bundle could not be written.
func (o *options) run(ctx context.Context) (*doctor.Report, error) {
	if o.from != "" {
		if !o.target.MayBePolicy() && o.target.Kind == nil {
			return nil, session.Problemf("with --from, doctor takes a policy or a workload").Fixf("Name the workload, as in deploy/NAME.")
		}
		file, err := o.session.OpenBundle(o.from)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if !o.allNamespaces {
			o.Namespace = *o.session.Flags.Namespace
		}
		o.narrowTo(o.target)
		return doctor.RunBundle(ctx, file, o.Options)
	}
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return nil, err
	}
	if !o.allNamespaces && !selection.Spans(ctx, o.session, cluster, o.target) {
		o.Namespace = cluster.Namespace
	}
	if o.narrowTo(o.target); !o.target.MayBePolicy() {
		selected, err := selection.One(ctx, cluster, "doctor", selection.Scope{Target: o.target, AllNamespaces: o.allNamespaces})
		switch unrecorded, is := errors.AsType[*selection.UnrecordedError](err); {
		case is:
			// What keeps the agent from it shows in its policy's checks.
			o.Namespace, o.Policy, o.Kind, o.Workload = unrecorded.Namespace, unrecorded.Policy, "", ""
		case err != nil:
			return nil, err
		default:
			o.Namespace = selected.Namespace
			o.narrowTo(selected.Workload())
		}
	}
	var packed bytes.Buffer
	if o.bundle != "" {
		o.Bundle = &packed
	}
	found, err := doctor.Run(ctx, cluster.Config, cluster.Reader, o.Options)
	if err == nil && o.bundle != "" {
		return found, o.session.Uninterrupted(func() error { return saveBundleFile(o.bundle, packed.Bytes()) })
	}
	return found, cluster.Explain(err)
}

// saveBundleFile writes beside the file and renames, so that a failure leaves an
// earlier bundle whole.
func saveBundleFile(path string, content []byte) error {
	if info, err := os.Stat(path); path == "-" || (err == nil && !info.Mode().IsRegular()) {
		return session.Problemf("--bundle needs the name of a file, and %q is not one", path).Fixf("Write it as in `--bundle attune.tar.gz`.")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".attune-bundle-*")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err == nil {
			err = os.Rename(file.Name(), path)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return session.Problemf("cannot write %s: %w", path, err).Fixf("Give --bundle a file in a directory that you may write to.")
	}
	return nil
}
