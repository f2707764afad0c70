package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

const podColumns = "custom-columns=NAME:.metadata.name," +
	"CPU:.status.containerStatuses[0].resources.requests.cpu," +
	"MEMORY:.status.containerStatuses[0].resources.requests.memory," +
	"RESTARTS:.status.containerStatuses[0].restartCount"

func tour(ctx context.Context, t *terminal) error {
	t.say("Two Deployments run in the namespace " + namespace + ". A scan of them needs no agent:")
	t.kubectl(ctx, "attune", "scan")
	t.say("Here the agent is installed too, with this policy:")
	fmt.Print("\n", policy)
	t.say("Is everything in place?")
	t.kubectl(ctx, "attune", "doctor")
	t.say("What would Attune change?")
	t.kubectl(ctx, "attune", "recommendations")
	t.say("Why those numbers? The plugin recomputes them from the agent's receipt.")
	t.kubectl(ctx, "attune", "explain", "deploy/checkout")
	t.say("The same advice as a change to the manifests:")
	t.kubectl(ctx, "attune", "diff")
	t.say("Now let the agent resize the running pods.")
	t.showPods(ctx)
	t.kubectl(ctx, "patch", "ap", policyName, "--type=merge", "-p", `{"spec":{"updateStrategy":{"type":"Auto"}}}`)
	if t.err == nil {
		t.err = awaitResizes(ctx, t.sandbox)
	}
	t.say("The same pods, one step nearer their targets, with no restart:")
	t.showPods(ctx)
	t.kubectl(ctx, "attune", "history")
	t.say("That usage was synthetic. To explore the same cluster, run make sandbox.")
	return t.err
}

// terminal shows commands and their output. After a failure it does nothing more.
type terminal struct {
	sandbox *sandbox.Sandbox
	// bin holds kubectl and the plugin, and nothing else that could shadow a user's programs.
	bin string
	err error
}

func newTerminal(ctx context.Context, s *sandbox.Sandbox, plugin string) (*terminal, error) {
	kubectl, err := programs.Path(ctx, programs.Kubectl)
	if err != nil {
		return nil, err
	}
	bin := filepath.Join(s.Dir, "bin")
	return &terminal{sandbox: s, bin: bin}, errors.Join(
		os.Mkdir(bin, 0o700),
		os.Symlink(kubectl, filepath.Join(bin, "kubectl")),
		os.Symlink(plugin, filepath.Join(bin, filepath.Base(plugin))),
	)
}

func (t *terminal) say(comment string) {
	if t.err == nil {
		fmt.Println("\n" + color.CyanString("# %s", comment))
	}
}

func (t *terminal) kubectl(ctx context.Context, args ...string) {
	args = append(args, "-n", namespace)
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = text.ShellQuote(arg)
	}
	t.run(ctx, strings.Join(words, " "), args...)
}

func (t *terminal) showPods(ctx context.Context) {
	t.run(ctx, "get pods -n "+namespace+" -o custom-columns=...", "get", "pods", "-n", namespace, "-o", podColumns)
}

func (t *terminal) run(ctx context.Context, shown string, args ...string) {
	if t.err != nil {
		return
	}
	fmt.Println("\n" + color.New(color.Bold).Sprint("$ kubectl ", shown))
	cmd := t.sandbox.Command(ctx, filepath.Join(t.bin, "kubectl"), args...)
	cmd.Env = append(cmd.Env, "PATH="+t.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		t.err = fmt.Errorf("kubectl %s: %w", shown, err)
	}
}
