package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"attune.io/attune/test/sandbox"
)

// commandLines holds each command at its widest reach, with its formats beside the table.
// WORKLOAD stands for one workload, and SOURCE for the metrics backend. `check` is timed with the files.
var commandLines = []struct{ line, formats string }{
	{"scan -A SOURCE", "json yaml wide csv markdown html"},
	{"nodes SOURCE", "json yaml wide markdown html"},
	{"backtest WORKLOAD --since 1d", "json yaml html"},
	{"init WORKLOAD --name other", ""},
	{"status -A", "json yaml wide"},
	{"recommendations -A", "json yaml wide"},
	{"savings -A", "json yaml csv markdown html"},
	{"savings -A --since 30d", "json yaml csv markdown html"},
	{"history -A", "json yaml wide csv"},
	{"diff -A", "json yaml"},
	{"export -A", "json yaml wide"},
	{"explain WORKLOAD", "json yaml wide"},
	{"explain -A --set preset=Aggressive", "json yaml"},
	{"doctor -A", "json yaml wide"},
	{"pause --all -A --dry-run", "json yaml"},
	{"resume --all -A --dry-run", "json yaml"},
	{"undo --all -A --to original --dry-run", "json yaml"},
	{"freeze -A --dry-run", "json yaml"},
	{"unfreeze -A --dry-run", "json yaml"},
	{"version", "json yaml"},
}

// timing is what a command or a webhook takes.
type timing struct {
	name string
	// usual is a command's table, or a webhook's median. Worst is the slowest format, or the p99.
	usual, worst time.Duration
	worstName    string
}

func (t timing) String() string {
	return fmt.Sprintf("%s; %s %s", t.usual.Round(100*time.Microsecond), t.worstName, t.worst.Round(100*time.Microsecond))
}

// timeCommands runs each once in each format.
func timeCommands(ctx context.Context, r *rig, one app) (all []timing, err error) {
	plugin, err := sandbox.Build(ctx, sandbox.PluginCommand)
	if err != nil {
		return nil, err
	}
	words := strings.NewReplacer("WORKLOAD", "deployment/"+one.name+" -n "+one.namespace, "SOURCE", "--prometheus-url="+r.backend.url)
	for _, command := range commandLines {
		t := timing{name: "`" + strings.TrimSuffix(command.line, " SOURCE") + "`"}
		for _, format := range append([]string{"table"}, strings.Fields(command.formats)...) {
			args := strings.Fields(words.Replace(command.line))
			if format != "table" {
				args = append(args, "-o", format)
			}
			var stderr strings.Builder
			cmd := r.Command(ctx, plugin, args...)
			cmd.Stderr = &stderr
			began := time.Now()
			output, err := cmd.Output()
			took := time.Since(began)
			// With output, 1 stands for a finding.
			if err != nil && (len(output) == 0 || cmd.ProcessState.ExitCode() != 1) {
				return nil, fmt.Errorf("%v: %w\n%.3000s", args, err, stderr.String())
			}
			if format == "table" {
				t.usual = took
			}
			if took > t.worst {
				t.worst, t.worstName = took, format
			}
		}
		all = append(all, t)
	}
	return all, nil
}

// addTimingGrowth judges the next size up, which is meant to be ten times as large.
func (t *table) addTimingGrowth(small, large *result) {
	for i, to := range large.timings {
		from, most := small.timings[i], 1.2*ratio(large.size, small.size)
		grew := max(ratio(to.usual, from.usual), ratio(to.worst, from.worst))
		t.judge(to.name+", "+span(small, large), fmt.Sprintf("%.1fx", grew), fmt.Sprintf("at most %.0fx", most), grew <= most)
	}
}
