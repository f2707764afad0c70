package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

// commandCost is the best of a few runs of a command.
type commandCost struct {
	wall, cpu time.Duration
	requests  int
	// queries is what the metrics backend got during all the runs.
	queries int
}

// pluginCost sets the plugin's commands beside kubectl's dump of the records.
type pluginCost struct{ kubectl, recommendations, preview, doctor, explain commandCost }

func (r *rig) measurePlugin(ctx context.Context, apps []app, policies, runs int) (c pluginCost, err error) {
	plugin, pluginErr := sandbox.Build(ctx, sandbox.PluginCommand)
	kubectl, kubectlErr := programs.Path(ctx, programs.Kubectl)
	// The audit log leaves the sandbox's own administrator out.
	user, userErr := r.User("operator")
	if err := errors.Join(pluginErr, kubectlErr, userErr, r.Apply(ctx, "default", `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: operator}]`)); err != nil {
		return c, err
	}
	if err := sandbox.Poll(ctx, func() error {
		return r.Command(ctx, kubectl, "get", "aw", "--kubeconfig="+user.Kubeconfig).Run()
	}); err != nil {
		return c, fmt.Errorf("kubectl cannot list records: %w", err)
	}
	last := apps[len(apps)-1]
	for _, command := range []struct {
		into *commandCost
		line []string
		// shows is in the output of a run that did its work.
		shows string
	}{
		{&c.kubectl, []string{kubectl, "get", "aw", "-A", "-o", "json"}, last.name},
		{&c.recommendations, []string{plugin, "recommendations", "-A"}, last.name},
		{&c.preview, []string{plugin, "recommendations", "-A", "--set", "cpu.overhead=70"}, "70 for " + text.Plural(len(apps), "workload")},
		{&c.doctor, []string{plugin, "doctor", "-A"}, text.Count(policies) + " polic"},
		{&c.explain, []string{plugin, "explain", "deployment/" + last.name, "-n", last.namespace}, "percentile"},
	} {
		if *command.into, err = r.bestOf(ctx, runs, user, command.line, command.shows); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (r *rig) bestOf(ctx context.Context, runs int, user sandbox.Identity, line []string, shows string) (best commandCost, err error) {
	if _, err := r.backend.take(ctx); err != nil {
		return best, err
	}
	for run := range runs {
		one, err := r.runCommand(ctx, user, line, shows)
		if err != nil {
			return best, err
		}
		if run == 0 || one.wall < best.wall {
			best = one
		}
	}
	asked, err := r.backend.take(ctx)
	best.queries = asked.queries
	return best, err
}

func (r *rig) runCommand(ctx context.Context, user sandbox.Identity, line []string, shows string) (commandCost, error) {
	cmd := r.Command(ctx, line[0], append(line[1:], "--kubeconfig="+user.Kubeconfig)...)
	began := time.Now()
	// Its exit code may stand for a finding.
	output, err := cmd.CombinedOutput()
	wall := time.Since(began)
	if !strings.Contains(string(output), shows) {
		return commandCost{}, errors.Join(err, fmt.Errorf("%v does not show %q:\n%.3000s", line[1:], shows, output))
	}
	use, err := r.apiUse(user.UserName, began)
	return commandCost{wall: wall, cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), requests: use.requests}, err
}
