// Package doctor finds why Attune is not doing its job in a cluster, and says
// how to fix it. It only reads.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"attune.io/attune/internal/workload"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/version"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/checks"
	"attune.io/attune/pkg/doctor/internal/view"
)

// DefaultTimeout is the time that each check is given.
const DefaultTimeout = 30 * time.Second

// Options narrows a run. The zero value checks every namespace.
type Options struct {
	Namespace string
	// Policy names one policy of the Namespace.
	Policy string
	// Kind and Workload name one workload of the Namespace, in place of a Policy.
	Kind     v1alpha1.WorkloadKind
	Workload string
	// Ignore lists the ids of checks, or of findings, to leave out of the report.
	Ignore []string
	// PrometheusURL is queried in place of the policies' own addresses.
	PrometheusURL string
	// Timeout is for each check.
	Timeout time.Duration
	// Connection holds the flags, such as --context=staging, that every command in the report gets.
	Connection []string
	// Bundle, if set, receives a support bundle.
	Bundle io.Writer
}

// Run checks a live cluster. The reader must know Kubernetes' kinds and Attune's.
// An error means that the checks could not be run, never that one failed.
func Run(ctx context.Context, config *rest.Config, reader client.Reader, options Options) (*Report, error) {
	if config.QPS == 0 {
		// At client-go's default rate the access reviews alone would take 15 s.
		config = rest.CopyConfig(config)
		config.QPS = -1
	}
	api, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	v := &view.View{
		Namespace: options.Namespace, Policy: options.Policy, Plugin: version.String(), Reader: reader,
		Live: &view.Live{Config: config, API: api, Reader: reader, PrometheusURL: options.PrometheusURL},
	}
	if v.Now, err = serverTime(ctx, config, api); err != nil {
		return nil, err
	}
	recorder := bundle.NewRecorder(reader)
	if options.Bundle != nil {
		v.Reader = recorder
	}
	all, err := examine(ctx, v, options)
	if err != nil {
		return nil, err
	}
	if options.Bundle != nil {
		// The caller's flags name their files, servers and users, and stay out of a bundle.
		err = writeBundle(ctx, v, recorder, newReport(ctx, v, all, Options{}), options.Bundle)
	}
	return newReport(ctx, v, all, options), err
}

// RunBundle checks the cluster that a support bundle holds, as it was then. It
// covers what the bundle does, unless the options narrow that.
func RunBundle(ctx context.Context, file io.Reader, options Options) (*Report, error) {
	b, err := bundle.Read(file)
	if err != nil {
		return nil, err
	}
	v := &view.View{
		Namespace: cmp.Or(options.Namespace, b.Namespace), Policy: cmp.Or(options.Policy, b.Policy),
		Plugin: b.Plugin, Now: b.CreatedAt, Reader: b.Reader(), Answers: b.Answers,
	}
	if err := b.Covers(v.Namespace); err != nil {
		return nil, err
	}
	all, err := examine(ctx, v, options)
	if err != nil {
		return nil, err
	}
	return newReport(ctx, v, all, options), nil
}

func examine(ctx context.Context, v *view.View, options Options) ([]check.Ran, error) {
	if err := cmp.Or(checkIDs(options.Ignore), narrow(ctx, v, options), checkScope(ctx, v, options.Connection)); err != nil {
		return nil, err
	}
	return check.Run(ctx, checks.All, v, cmp.Or(options.Timeout, DefaultTimeout))
}

func newReport(ctx context.Context, v *view.View, all []check.Ran, options Options) *Report {
	report := &Report{Namespace: v.Namespace, Policy: v.Policy}
	if v.Record != nil {
		report.Workload = string(v.Record.Spec.Kind) + "/" + v.Record.Spec.Name
	}
	s := summarizer{connection: options.Connection, ignore: options.Ignore, reach: reachIn(ctx, v)}
	for i := range all {
		report.Checks = append(report.Checks, s.check(&all[i]))
	}
	return report
}

// checkIDs keeps a mistyped id from silencing nothing in silence.
func checkIDs(ids []string) error {
	known := verdict.Reasons()
	for _, c := range checks.All {
		known = append(known, string(c.ID))
	}
	for _, id := range ids {
		if slices.Contains(known, id) {
			continue
		}
		if nearest, found := text.Nearest(id, known); found {
			return fmt.Errorf("there is no finding %q to ignore; did you mean %q?", id, nearest)
		}
		return fmt.Errorf("there is no finding %q to ignore; each finding ends with its id in parentheses", id)
	}
	return nil
}

// narrow confines the view to the workload that the options name, and its policy.
func narrow(ctx context.Context, v *view.View, options Options) error {
	if options.Workload == "" {
		return nil
	}
	list, err := view.List(ctx, v, &v1alpha1.AttuneWorkloadList{})
	for i := range list.Items {
		record := &list.Items[i]
		if !workload.Describe(options.Kind).Is(record.Spec.Kind) || record.Spec.Name != options.Workload || record.OfPool() {
			continue
		}
		if v.Record != nil && v.Record.Spec.Kind != record.Spec.Kind {
			return fmt.Errorf("both a %s and a %s are named %s; name the kind with its API group", v.Record.Spec.Kind, record.Spec.Kind, options.Workload)
		}
		if v.Record != nil {
			return fmt.Errorf("%s/%s is in namespaces %s and %s; choose one with -n", options.Kind, options.Workload, v.Record.Namespace, record.Namespace)
		}
		v.Record = record
	}
	if v.Record == nil {
		return cmp.Or(err, fmt.Errorf("no policy has %s/%s; leave it out to check the whole namespace", options.Kind, options.Workload))
	}
	v.Namespace, v.Policy = v.Record.Namespace, v.Record.Spec.Policy
	return nil
}

// checkScope keeps a mistyped or forbidden scope from getting a clean report.
func checkScope(ctx context.Context, v *view.View, connection []string) error {
	list, err := view.List(ctx, v, &v1alpha1.AttunePolicyList{})
	if err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	if v.Namespace != "" && len(list.Items) == 0 {
		if _, err := v.Namespaces(ctx); apierrors.IsNotFound(err) {
			return fmt.Errorf("there is no namespace %q; name another with -n, or check all with -A", v.Namespace)
		}
	}
	var names []string
	for i := range list.Items {
		names = append(names, list.Items[i].Name)
	}
	if v.Policy == "" || err != nil || slices.Contains(names, v.Policy) {
		return nil
	}
	wide := v.ClusterPolicyNames(ctx)
	if name := (v1alpha1.PolicyRef{Cluster: true, Name: v1alpha1.RefTo(v.Policy).Name}).String(); slices.Contains(wide, name) {
		v.Policy = name
		return nil
	}
	names = append(names, wide...)
	where := "any namespace"
	if v.Namespace != "" {
		where = "namespace " + v.Namespace
	}
	if nearest, found := text.Nearest(v.Policy, names); found {
		return fmt.Errorf("there is no policy %q in %s; did you mean %q?", v.Policy, where, nearest)
	}
	return fmt.Errorf("there is no policy %q in %s; `%s` lists them", v.Policy, where, verdict.Shell(verdict.Kubectl("get", "attunepolicies", "-A"), connection))
}
