// Package cli is the kubectl plugin.
package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"attune.io/attune/pkg/cli/internal/command"
	"attune.io/attune/pkg/cli/internal/session"
)

// Run runs the plugin and returns its exit code: 0 for fine, 1 for a finding,
// 2 if it could not run. The first of args is the program's name, as in os.Args.
// Under the name kubectl_complete-attune it completes a command line for kubectl.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	if len(args) > 0 {
		completing := strings.HasPrefix(filepath.Base(args[0]), "kubectl_complete-")
		if args = args[1:]; completing {
			args = append([]string{cobra.ShellCompRequestCmd}, args...)
		}
	}
	return command.Run(ctx, session.New(streams.In, streams.Out, streams.ErrOut), args)
}
