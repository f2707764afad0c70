package command

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

const fieldManager = client.FieldOwner("kubectl-attune")

// dryRunFlag is --dry-run, with kubectl's values.
type dryRunFlag string

const (
	dryRunNone   dryRunFlag = ""
	dryRunClient dryRunFlag = "client"
	dryRunServer dryRunFlag = "server"
)

func addDryRunFlag(cmd *cobra.Command) *dryRunFlag {
	d := new(dryRunFlag)
	cmd.Flags().VarPF(d, "dry-run", "", "Say what would be done, and write nothing; =server also has the API server check it").
		NoOptDefVal = string(dryRunClient)
	return d
}

func (d *dryRunFlag) String() string { return string(*d) }
func (d *dryRunFlag) Type() string   { return "mode" }

func (d *dryRunFlag) Set(value string) error {
	switch strings.ToLower(value) {
	case "client", "true":
		*d = dryRunClient
	case "server":
		*d = dryRunServer
	case "none", "false":
		*d = dryRunNone
	default:
		return errors.New("the values are client, server and none")
	}
	return nil
}

// done writes the line that reports a write.
func (d *dryRunFlag) done(p *ui.Printer, spans ...ui.Span) {
	if *d == dryRunNone {
		p.Item(ui.MarkGood, spans...)
	} else {
		p.Item(ui.Dim.Of("(dry run)"), spans...)
	}
}

// policyPatch is a JSON merge patch of a policy. A nil annotation is removed.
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

// send is the plugin's one way to steer the agent, which alone touches pods. A
// person therefore needs no more than the right to patch the policy.
func (p *policyPatch) send(ctx context.Context, cluster *session.Cluster, policy *v1alpha1.AttunePolicy, dryRun dryRunFlag) error {
	body, err := json.Marshal(p)
	if err != nil || dryRun == dryRunClient {
		return err
	}
	options := []client.PatchOption{fieldManager}
	if dryRun == dryRunServer {
		options = append(options, client.DryRunAll)
	}
	return cluster.Explain(cluster.Client.Patch(ctx, policy.DeepCopy(), client.RawPatch(types.MergePatchType, body), options...))
}
