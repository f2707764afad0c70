package command

import (
	"runtime"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/version"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

type versionReport struct {
	Plugin     string `json:"plugin"`
	Platform   string `json:"platform"`
	Kubernetes string `json:"kubernetes,omitempty"`
}

func newVersion(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the plugin, the agent and Kubernetes",
		Example: `
			# All versions
			kubectl attune version

			# The plugin's alone, with no cluster
			kubectl attune version --client`,
		Args: atMost(0),
	}
	output := addOutputFlag(cmd)
	clientOnly := cmd.Flags().Bool("client", false, "Do not ask the cluster")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report := versionReport{Plugin: version.String(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
		var unreachable error
		if !*clientOnly {
			unreachable = report.askCluster(cmd, s)
		}
		if err := output.print(s, report, report.render); err != nil {
			return err
		}
		return unreachable
	}
	return cmd
}

func (r *versionReport) askCluster(cmd *cobra.Command, s *session.Session) error {
	cluster, err := s.Open(cmd.Context())
	if err != nil {
		return err
	}
	info, err := cluster.Version(cmd.Context())
	if err != nil {
		return cluster.Explain(err)
	}
	r.Kubernetes = info.GitVersion
	return nil
}

func (r *versionReport) render(p *ui.Printer) {
	const width = len("Kubernetes:")
	p.Field("Plugin:", width, ui.Plain.Of(r.Plugin))
	if r.Kubernetes != "" {
		p.Field("Kubernetes:", width, ui.Plain.Of(r.Kubernetes))
	}
}
