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
}

// pluginCost sets the plugin's commands beside kubectl's dump of the records.
type pluginCost struct{ kubectl, recommendations, doctor, explain commandCost }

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
		{&c.doctor, []string{plugin, "doctor", "-A"}, text.Count(policies) + " polic"},
		{&c.explain, []string{plugin, "explain", "deployment/" + last.name, "-n", last.namespace}, "percentile"},
	} {
		for run := range runs {
			one, err := r.runCommand(ctx, user, command.line, command.shows)
			if err != nil {
				return c, err
			}
			if run == 0 || one.wall < command.into.wall {
				*command.into = one
			}
		}
	}
	return c, nil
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
	return commandCost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), use.requests}, err
}
