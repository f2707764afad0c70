package clients_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyTheAgentLinksTheClients(t *testing.T) {
	for command, want := range map[string]bool{"agent": true, "kubectl-attune": false} {
		packages := string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", "attune.io/attune/cmd/"+command).Output())(t))
		for _, client := range []string{"github.com/google/go-github", "gitlab.com/gitlab-org", "code.gitea.io/sdk"} {
			if strings.Contains(packages, client) != want {
				t.Errorf("%s links %s: %v", command, client, !want)
			}
		}
	}
}
