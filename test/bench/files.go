package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/sandbox"
)

// The targets of a command that reads or writes manifests.
const (
	maxTimesScan   = 2
	maxFilesMemory = 250 << 20
)

// fileCommand is a command of the plugin that works on a tree of manifests.
type fileCommand struct {
	name string
	args func(dir string) []string
	// worked fails unless a run did its whole job.
	worked func(apps []app, output string) error
}

var fileCommands = []fileCommand{
	{"`scan --write`", func(dir string) []string { return []string{"scan", "-A", "--write", dir} }, func(apps []app, output string) error {
		if got := strings.Count(output, "cpu request"); got != len(apps) || !strings.Contains(output, "Wrote ") {
			return fmt.Errorf("it wrote %d of %d CPU requests", got, len(apps))
		}
		return nil
	}},
	{"`check`", func(dir string) []string { return []string{"check", "-f", dir} }, func(apps []app, output string) error {
		if !strings.Contains(output, "Checked "+text.Plural(len(apps), "workload")) || strings.Contains(output, "NoHistory") {
			return errors.New("it did not judge the usage of every workload")
		}
		return nil
	}},
}

// manifestsOf returns the apps' Deployments as a person would keep them: in one List, or each in a file.
func manifestsOf(apps []app, asList bool) (map[string][]byte, error) {
	documents := map[string]any{}
	var items []any
	for _, a := range apps {
		live, _ := a.workload().(*appsv1.Deployment)
		item := map[string]any{
			"apiVersion": "apps/v1", "kind": "Deployment", "spec": live.Spec,
			"metadata": map[string]any{"name": a.name, "namespace": a.namespace, "labels": live.Labels},
		}
		items, documents[filepath.Join(a.namespace, a.name+".yaml")] = append(items, item), item
	}
	if asList {
		documents = map[string]any{"all.yaml": map[string]any{"apiVersion": "v1", "kind": "List", "items": items}}
	}
	files := map[string][]byte{}
	for name, document := range documents {
		var err error
		if files[name], err = yaml.Marshal(document); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// writeManifests replaces a directory's content.
func writeManifests(dir string, apps []app, asList bool) error {
	files, err := manifestsOf(apps, asList)
	err = errors.Join(err, os.RemoveAll(dir))
	for name, content := range files {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o644))
	}
	return err
}

// runCost is one run of the plugin.
type runCost struct {
	wall, cpu time.Duration
	peakRSS   int64
}

func (c runCost) String() string { return fmt.Sprintf("%s (CPU %s)", seconds(c.wall), seconds(c.cpu)) }

// measureFiles sets each command beside a scan of the same cluster, which has no agent.
func (p *plan) measureFiles(ctx context.Context, size int, out *report) error {
	apps := fleetOf(size, namespaces)
	p.stage("%d workloads: files", size)
	plugin, err := sandbox.Build(ctx, sandbox.PluginCommand)
	if err != nil {
		return err
	}
	b, err := p.backendFor(ctx, apps)
	if err != nil {
		return err
	}
	defer b.close()
	r, err := newRig(ctx, apps, b, build{})
	if err != nil {
		return err
	}
	defer r.Close()
	// The first scan warms the servers.
	var scan runCost
	for range 2 {
		if scan, _, err = r.runPlugin(ctx, plugin, "scan", "-A"); err != nil {
			return err
		}
	}
	t := table{title: fmt.Sprintf("Manifests of %s workloads, %s", text.Count(size), b), unjudged: size != targetSize}
	t.add("`scan`", fmt.Sprintf("%s, %s", scan, mebibytes(scan.peakRSS)))
	dir := filepath.Join(r.Dir, "manifests")
	for _, command := range fileCommands {
		for _, shape := range []string{"one List", "a file each"} {
			if err := writeManifests(dir, apps, shape == "one List"); err != nil {
				return err
			}
			cost, output, err := r.runPlugin(ctx, plugin, command.args(dir)...)
			if err = errors.Join(err, command.worked(apps, output)); err != nil {
				return fmt.Errorf("%s, %s: %w\n%.3000s", command.name, shape, err, output)
			}
			name, times := command.name+", "+shape, ratio(cost.wall, scan.wall)
			t.judge(name+": time", fmt.Sprintf("%.2fx: %s", times, cost), fmt.Sprintf("at most %dx", maxTimesScan), times <= maxTimesScan)
			t.judge(name+": memory", mebibytes(cost.peakRSS), "under "+mebibytes(maxFilesMemory), cost.peakRSS < maxFilesMemory)
		}
	}
	out.print(t)
	return nil
}

// runPlugin polls for the peak memory, since the kernel's figure for a child includes its parent's.
func (r *rig) runPlugin(ctx context.Context, plugin string, args ...string) (cost runCost, output string, err error) {
	var both bytes.Buffer
	cmd := r.Command(ctx, plugin, append(args, "--prometheus-url="+r.backend.url)...)
	cmd.Stdout, cmd.Stderr = &both, &both
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return cost, "", err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case err = <-ended:
			cost.wall, cost.cpu = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			// 1 stands for a finding.
			if cmd.ProcessState.ExitCode() == 1 {
				err = nil
			}
			return cost, both.String(), err
		case <-tick:
			if process, err := procfs.NewProc(cmd.Process.Pid); err == nil {
				status, _ := process.NewStatus()
				cost.peakRSS = max(cost.peakRSS, int64(status.VmHWM))
			}
		}
	}
}
