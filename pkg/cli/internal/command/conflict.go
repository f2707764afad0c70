package command

import (
	"github.com/spf13/cobra"

	"attune.io/attune/pkg/cli/internal/session"
)

// refuseTogether makes it an error to give both flags, and says why.
func refuseTogether(cmd *cobra.Command, first, second, why string) {
	// Cobra's own check comes after PreRunE; the mark keeps the pair out of completion.
	cmd.MarkFlagsMutuallyExclusive(first, second)
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed(first) && cmd.Flags().Changed(second) {
			return session.Problemf("--%s and --%s cannot be used together: %s", first, second, why).Fixf("Leave one of them out.")
		}
		if earlier == nil {
			return nil
		}
		return earlier(cmd, args)
	}
}
