package setup

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
)

// wizard asks on standard error, so that the policy can be redirected.
type wizard struct {
	session *session.Session
	p       *ui.Printer
	answers *bufio.Scanner
}

// ask fills in what no flag gave, and returns the chosen workload as arguments.
func (o *options) ask(cmd *cobra.Command, s *session.Session, cluster *session.Cluster) ([]string, error) {
	ctx, w := cmd.Context(), wizard{s, s.Stderr(), bufio.NewScanner(s.In)}
	found, err := selection.Sizable(ctx, cluster)
	if len(found) == 0 {
		return nil, cmp.Or[error](err, session.Problemf("namespace %q has no workloads", cluster.Namespace).Fixf("Choose another with -n."))
	}
	names := make([]string, len(found))
	for i, workload := range found {
		names[i] = summary.ShortName(workload.Kind, workload.Name)
	}
	chosen := &cmdline.ChoiceFlag{Value: names[0], Choices: names}
	err = w.choose(ctx, "Which workload in "+cluster.Namespace+"?", chosen, nil)
	if err == nil && !cmd.Flags().Changed("type") {
		err = w.choose(ctx, "What should Attune do with it?", o.mode, []string{
			"only collect usage", "recommend sizes, and change nothing", "resize one pod per cooldown",
			"resize a few pods first, and the rest when you promote", "resize all pods, in steps, and revert on harm",
		})
	}
	if err == nil && !cmd.Flags().Changed("profile") {
		err = w.choose(ctx, "Which runtime? Java, Python and Node.js get careful memory defaults.", o.profile, nil)
	}
	if err == nil && !cmd.Flags().Changed("prometheus") {
		w.p.Heading("Where is Prometheus?", ui.Plain.Of(" Leave it empty to use the defaults, or discovery."))
		err = w.prompt(ctx, "URL", func(answer string) error {
			o.prometheus = answer
			return checkAddress(answer)
		})
	}
	return []string{chosen.Value}, err
}

func checkAddress(address string) error {
	if address == "" {
		return nil
	}
	var defaults v1alpha1.AttuneNamespaceDefaults
	defaults.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: address}
	if errs := settings.ValidateNamespaceDefaults(&defaults); len(errs) > 0 {
		return fmt.Errorf("%s, as in %s", errs[0].Problem, errs[0].Example)
	}
	return nil
}

// choose takes a number, a name with or without its kind, or nothing for the default.
func (w *wizard) choose(ctx context.Context, question string, flag *cmdline.ChoiceFlag, notes []string) error {
	table := ui.Table{Columns: []ui.Column{{Right: true}, {}, {}}}
	for i, choice := range flag.Choices {
		table.Add(ui.Accent.F("%d", i+1), ui.Plain.Of(choice))
		if i < len(notes) {
			table.Rows[i] = append(table.Rows[i], ui.Text{ui.Dim.Of(notes[i])})
		}
	}
	w.p.Heading(question).Table(&table)
	return w.prompt(ctx, "["+flag.Value+"]", func(answer string) error {
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(flag.Choices) {
			answer = flag.Choices[n-1]
		} else if i := slices.IndexFunc(flag.Choices, func(c string) bool { return strings.HasSuffix(c, "/"+answer) }); i >= 0 {
			answer = flag.Choices[i]
		}
		if flag.Set(cmp.Or(answer, flag.Value)) != nil {
			return fmt.Errorf("type a name from the list, or a number from 1 to %d", len(flag.Choices))
		}
		return nil
	})
}

// prompt asks until accept takes the answer.
func (w *wizard) prompt(ctx context.Context, label string, accept func(string) error) error {
	for {
		if _, err := fmt.Fprintf(w.session.ErrOut, "%s > ", text.Clean(label)); err != nil {
			return err
		}
		answered := make(chan bool, 1)
		go func() { answered <- w.answers.Scan() }()
		select {
		case <-ctx.Done():
			w.p.Line()
			return ctx.Err()
		case ok := <-answered:
			if !ok || !w.p.Interactive {
				w.p.Line()
			}
			if !ok {
				return session.Problemf("the input ended before the last question").
					Fixf("In a script, name the workload: %s.", ui.Attune("init", "deploy/NAME"))
			}
		}
		err := accept(strings.TrimSpace(w.answers.Text()))
		if err == nil {
			return nil
		}
		w.p.Item(ui.MarkWarn, ui.Plain.Of(err.Error()))
	}
}
