package templates

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"attune.io/attune/internal/checkout"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// FileFlags let a command that finds sizes write them into a checkout.
type FileFlags struct {
	session *session.Session
	flags   *pflag.FlagSet
	context func() context.Context
	dir     string
	dryRun  bool
	// Force takes what a gate holds too.
	Force bool
	typed []string
	// helm holds the typed mappings, with their files from dir.
	helm []v1alpha1.HelmValues
}

// AddFileFlags adds --write, --dry-run, --force and --helm-values. Call Check before
// reading the cluster, and Write if Wanted says so.
func AddFileFlags(cmd *cobra.Command, s *session.Session) *FileFlags {
	f := &FileFlags{session: s, flags: cmd.Flags(), context: cmd.Context}
	f.flags.StringVar(&f.dir, "write", "", "Put the sizes in the files under this `directory`, or in this file")
	f.flags.BoolVar(&f.dryRun, "dry-run", false, "With --write, print a patch for git apply and change nothing")
	f.flags.BoolVar(&f.Force, "force", false, "Take the sizes that a gate holds too, and say which")
	f.flags.StringArrayVar(&f.typed, "helm-values", nil,
		"With --write, a `mapping` WORKLOAD/CONTAINER=FILE:PATH to a chart's values; FILE may be HelmRelease/NAME or Application/NAME")
	return f
}

// Wanted reports whether --write was given.
func (f *FileFlags) Wanted() bool { return f.flags.Changed("write") }

var (
	helmMapping = regexp.MustCompile(`^([^=]+)/([^/=]+)=(.+):([^:]+)$`)
	helmRelease = regexp.MustCompile(`^(?i:HelmRelease|Application)/[^/]+$`)
)

// Check refuses wrong flags, and parses --helm-values.
func (f *FileFlags) Check(output *cmdline.OutputFlag) error {
	switch {
	case !f.Wanted() && (f.dryRun || len(f.typed) > 0):
		return session.Problemf("--dry-run and --helm-values are for --write").Fixf("Add `--write DIR`.")
	case !f.Wanted():
		return nil
	case f.dir == "" || strings.HasPrefix(f.dir, "--"):
		return session.Problemf("--write needs a directory").Fixf("Write `--write .` for this one.")
	case output.Format == cmdline.FormatYAML:
		return session.Problemf("--write has no YAML output").Fixf("Use `-o json` for a report, or --dry-run for a patch.")
	}
	for _, typed := range f.typed {
		m, err := parseHelmMapping(typed)
		if err != nil {
			return session.Problemf("--helm-values %q: %w", typed, err).Fixf("Write it as in `--helm-values web/app=values.yaml:resources`, with the file from DIR.")
		}
		f.helm = append(f.helm, m)
	}
	return nil
}

func parseHelmMapping(typed string) (v1alpha1.HelmValues, error) {
	part := helmMapping.FindStringSubmatch(strings.TrimSpace(typed))
	if part == nil {
		return v1alpha1.HelmValues{}, errors.New("it is not WORKLOAD/CONTAINER=FILE:PATH")
	}
	m := v1alpha1.HelmValues{Workload: part[1], Container: part[2], File: filepath.ToSlash(part[3]), Path: part[4]}
	if extension := path.Ext(m.File); helmRelease.MatchString(m.File) && extension != ".yaml" && extension != ".yml" {
		m.File, m.Release = "", m.File
	}
	return m, settings.CheckHelmValues(m)
}

// Write judges the subjects for the checkout, edits it, and reports. The error is
// session.ErrFinding if a container had to be left out; the comparison comes with it.
func (f *FileFlags) Write(output *cmdline.OutputFlag, subjects []proposal.Subject, connection ui.Connection) (*Diff, error) {
	c, err := checkout.Open(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, session.Problemf("%s does not exist", f.dir).Fixf("Give --write the directory that holds the manifests.")
	} else if err != nil {
		return nil, err
	}
	defer c.Close()
	autoscalers, err := c.Autoscalers(proposal.Bare(subjects))
	if err != nil {
		return nil, err
	}
	advised, targets := proposal.Files{Autoscalers: autoscalers, Force: f.Force}.Plan(subjects)
	for i := range targets {
		// Typed mappings win over those of policies.
		targets[i].Helm = append(under(c.Dir, f.helm), under(c.Top, targets[i].Helm)...)
	}
	result, err := c.Edit(f.context(), targets)
	if err == nil && !f.dryRun {
		err = f.session.Uninterrupted(func() error { return c.Write(f.context(), result.Files) })
	}
	if err != nil {
		return nil, err
	}
	diff := diffOf(advised, f.Force, connection)
	edits := fileEdits(c, result, diff.Workloads)
	edits.Written, edits.Held, edits.Forced = !f.dryRun && len(result.Files) > 0, diff.Held, f.Force
	if f.dryRun && !output.Structured() {
		_, err = io.WriteString(f.session.Out, c.Patch(result.Files))
	} else {
		err = output.Print(f.session, edits, func(p *ui.Printer) { printFileChanges(p, edits) })
	}
	if diff.PrintHeld(f.session.Stderr()); len(diff.Workloads) > 0 {
		printFileSummary(f.session.Stderr(), edits)
	}
	if err == nil && len(edits.Skipped) > 0 {
		err = session.ErrFinding
	}
	return diff, err
}

// under starts the mappings' files at a directory.
func under(dir string, mappings []v1alpha1.HelmValues) []v1alpha1.HelmValues {
	mappings = slices.Clone(mappings)
	for i, m := range mappings {
		if m.File != "" {
			mappings[i].File = path.Join(dir, m.File)
		}
	}
	return mappings
}

func workloadOf(s explain.Subject) edit.Workload {
	return edit.Workload{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
}

func fileEdits(c *checkout.Checkout, result edit.Result, diffs []explain.WorkloadDiff) explain.FileEdits {
	subjects := map[edit.Workload]explain.Subject{}
	for _, d := range diffs {
		subjects[workloadOf(d.Subject)] = d.Subject
	}
	edits := explain.FileEdits{Files: []string{}, Changes: []explain.FileChange{}, Skipped: []explain.FileRefusal{}}
	for _, file := range result.Files {
		edits.Files = append(edits.Files, c.Name(file.Path))
	}
	for _, change := range result.Changes {
		edits.Changes = append(edits.Changes, explain.FileChange{
			Subject: subjects[change.Workload], Container: change.Container, Value: change.Value(), From: change.From, To: change.To, File: c.Name(change.File),
		})
	}
	for _, move := range result.Moves {
		edits.HPATargets = append(edits.HPATargets, explain.TargetMove{HPAMove: move.HPAMove, Namespace: move.Workload.Namespace, File: c.Name(move.File)})
	}
	for _, r := range result.Refusals {
		refusal := explain.FileRefusal{Subject: subjects[r.Workload], Container: r.Container, Cause: string(r.Cause), Message: r.Message, Fix: r.Fix}
		for _, file := range r.Files {
			refusal.Files = append(refusal.Files, c.Name(file))
		}
		edits.Skipped = append(edits.Skipped, refusal)
	}
	return edits
}

func printFileChanges(p *ui.Printer, edits explain.FileEdits) {
	if len(edits.Changes) == 0 {
		return
	}
	table := ui.Table{Columns: []ui.Column{
		{Title: "FILE", Name: true}, {Title: "WORKLOAD", Name: true}, {Title: "CONTAINER"},
		{Title: "VALUE"}, {Title: "FROM", Right: true}, {Title: "TO", Right: true},
	}}
	for _, c := range edits.Changes {
		table.Add(ui.Plain.Of(c.File), ui.Bold.Of(render.Name(c.Subject)), ui.Plain.Of(c.Container), ui.Plain.Of(c.Value),
			ui.Plain.Of(cmp.Or(c.From, render.Absent.Text)), ui.Good.Of(c.To))
	}
	for _, move := range edits.HPATargets {
		table.Add(ui.Plain.Of(move.File), ui.Bold.Of("hpa/"+move.HPA), ui.Plain.Of(cmp.Or(move.Container, render.Absent.Text)),
			ui.Plain.F("%s target", move.Resource), ui.Plain.F("%d%%", move.From), ui.Good.F("%d%%", move.To))
	}
	p.Table(&table)
}

func printFileSummary(p *ui.Printer, edits explain.FileEdits) {
	for _, r := range edits.Skipped {
		where := ""
		if len(r.Files) > 0 {
			where = " (" + strings.Join(r.Files, ", ") + ")"
		}
		p.Wrap(ui.Warn.Of("not changed: "), ui.Plain.F("%s in %s, container %s: %s%s; %s", render.Name(r.Subject), r.Namespace, r.Container, r.Message, where, r.Fix))
	}
	switch {
	case edits.Written:
		p.Wrap(ui.Plain.F("Wrote %s.", text.List(edits.Files, 5)))
	case len(edits.Files)+len(edits.Skipped) == 0:
		p.Wrap(ui.Plain.Of("The files have these sizes already; the cluster has not applied them yet."))
	}
}
