package list

import (
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/version"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

type versionReport struct {
	Plugin     string          `json:"plugin"`
	Platform   string          `json:"platform"`
	Algorithm  int32           `json:"algorithm"`
	Kubernetes string          `json:"kubernetes,omitempty"`
	Agents     []explain.Agent `json:"agents,omitempty"`

	// noAgent says why Agents is empty.
	noAgent string
}

// NewVersion returns the version command.
func NewVersion(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the plugin, the agent and Kubernetes",
		Example: `
			# All versions
			kubectl attune version

			# The plugin's alone, with no cluster
			kubectl attune version --client`,
		Args: cmdline.AtMost(0),
	}
	output := cmdline.AddOutputFlag(cmd)
	clientOnly := cmd.Flags().Bool("client", false, "Do not ask the cluster")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		versions := versionReport{Plugin: version.String(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Algorithm: recommend.Algorithm}
		var unreachable error
		if !*clientOnly {
			unreachable = versions.askCluster(cmd, s)
		}
		if err := output.Print(s, versions, versions.render); err != nil {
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
	if r.Agents, err = summary.Agents(cmd.Context(), cluster, ""); err != nil {
		r.noAgent = "unknown: you may not read its Lease"
	} else if len(r.Agents) == 0 {
		r.noAgent = "none found"
	}
	return nil
}

func (r *versionReport) render(p *ui.Printer) {
	const width = len("Kubernetes:")
	p.Field("Plugin:", width, ui.Plain.Of(r.Plugin), ui.Dim.F(" (algorithm %d)", r.Algorithm))
	for _, agent := range r.Agents {
		place := strings.TrimSpace(agent.Shard + " in " + agent.Namespace)
		state := ui.Dim.F(" (%s)", place)
		if !agent.Alive {
			state = ui.Warn.F(" (%s, silent)", place)
		}
		p.Field("Agent:", width, ui.Plain.Of(agent.Version), state)
	}
	if r.noAgent != "" {
		p.Field("Agent:", width, ui.Dim.Of(r.noAgent))
	}
	if r.Kubernetes != "" {
		p.Field("Kubernetes:", width, ui.Plain.Of(r.Kubernetes))
	}
}
