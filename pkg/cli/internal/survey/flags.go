package survey

import (
	"github.com/spf13/cobra"

	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/session"
)

// Flags say where usage comes from, and with which settings it is judged.
type Flags struct {
	// Policy.File is for the command to fill, since -f may mean something else to it.
	Policy        policyfile.Flags
	PrometheusURL string
}

// AddFlags adds --prometheus-url and --set.
func AddFlags(cmd *cobra.Command, s *session.Session) *Flags {
	f, flags := &Flags{Policy: policyfile.Flags{Session: s}}, cmd.Flags()
	flags.StringVar(&f.PrometheusURL, "prometheus-url", "", "Query this `URL`, and look for no other Prometheus")
	flags.StringArrayVar(&f.Policy.Sets, "set", nil, "Use a policy's `FIELD=VALUE`, or costPricing's; may be repeated")
	return f
}

// Template reads the policy that the flags describe. Call its Check before reading the cluster.
func (f *Flags) Template() (*Template, error) {
	template := &Template{}
	if f.Policy.File != "" {
		file, err := f.Policy.Load("")
		if err != nil {
			return nil, err
		}
		template.Policy, template.file = *file.Policy, *file
		// A scan takes its settings, and chooses the workloads itself.
		template.Policy.Spec.Scope = nil
	}
	for _, assignment := range f.Policy.Sets {
		if err := template.Set(assignment); err != nil {
			return nil, err
		}
	}
	return template, nil
}
