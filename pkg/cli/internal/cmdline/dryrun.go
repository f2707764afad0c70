package cmdline

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// DryRunFlag is --dry-run, with kubectl's values.
type DryRunFlag string

// The values of --dry-run.
const (
	DryRunNone   DryRunFlag = ""
	dryRunClient DryRunFlag = "client"
	dryRunServer DryRunFlag = "server"
)

// AddDryRunFlag adds --dry-run.
func AddDryRunFlag(cmd *cobra.Command) *DryRunFlag {
	d := new(DryRunFlag)
	cmd.Flags().VarPF(d, "dry-run", "", "Say what would be done, and write nothing; =server also has the API server check it").
		NoOptDefVal = string(dryRunClient)
	return d
}

func (d *DryRunFlag) String() string { return string(*d) }

// Type names the value in the help.
func (d *DryRunFlag) Type() string { return "mode" }

// Set checks and takes a value from the command line.
func (d *DryRunFlag) Set(value string) error {
	switch strings.ToLower(value) {
	case "client", "true":
		*d = dryRunClient
	case "server":
		*d = dryRunServer
	case "none", "false":
		*d = DryRunNone
	default:
		return errors.New("the values are client, server and none")
	}
	return nil
}

// Send runs a write with a client that does as the flag says. A client-side dry run sends nothing.
func (d *DryRunFlag) Send(cluster *session.Cluster, write func(client.Client) error) error {
	writer := client.WithFieldOwner(cluster.Client, "kubectl-attune")
	switch *d {
	case dryRunClient:
		return nil
	case dryRunServer:
		writer = client.NewDryRunClient(writer)
	default:
	}
	return write(writer)
}

// Done writes the line that reports a write.
func (d *DryRunFlag) Done(p *ui.Printer, spans ...ui.Span) {
	if *d == DryRunNone {
		p.Item(ui.MarkGood, spans...)
	} else {
		p.Item(ui.Dim.Of("(dry run)"), spans...)
	}
}
