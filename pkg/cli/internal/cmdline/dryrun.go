package cmdline

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/cli/internal/ui"
)

const FieldManager = client.FieldOwner("kubectl-attune")

// DryRunFlag is --dry-run, with kubectl's values.
type DryRunFlag string

const (
	DryRunNone   DryRunFlag = ""
	DryRunClient DryRunFlag = "client"
	DryRunServer DryRunFlag = "server"
)

func AddDryRunFlag(cmd *cobra.Command) *DryRunFlag {
	d := new(DryRunFlag)
	cmd.Flags().VarPF(d, "dry-run", "", "Say what would be done, and write nothing; =server also has the API server check it").
		NoOptDefVal = string(DryRunClient)
	return d
}

func (d *DryRunFlag) String() string { return string(*d) }

func (d *DryRunFlag) Type() string { return "mode" }

func (d *DryRunFlag) Set(value string) error {
	switch strings.ToLower(value) {
	case "client", "true":
		*d = DryRunClient
	case "server":
		*d = DryRunServer
	case "none", "false":
		*d = DryRunNone
	default:
		return errors.New("the values are client, server and none")
	}
	return nil
}

// Done writes the line that reports a write.
func (d *DryRunFlag) Done(p *ui.Printer, spans ...ui.Span) {
	if *d == DryRunNone {
		p.Item(ui.MarkGood, spans...)
	} else {
		p.Item(ui.Dim.Of("(dry run)"), spans...)
	}
}
