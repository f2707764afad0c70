package proposal

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// GitHub refuses a body over 65,536 characters. These leave room for the mark.
const (
	// MaxWorkloads is how many workloads one request changes. The rest follow its merge.
	MaxWorkloads   = 50
	maxDetailsSize = 30_000
	maxListed      = 10
)

// Request is the material of a pull request.
type Request struct {
	Policy *v1alpha1.AttunePolicy
	// Subjects are as Files.Plan returns them.
	Subjects []Subject
	Result   edit.Result
}

// Workloads lists those that an edit changes.
func Workloads(result edit.Result) []edit.Workload {
	var workloads []edit.Workload
	for _, c := range result.Changes {
		workloads = append(workloads, c.Workload)
	}
	return slices.Compact(workloads)
}

// Title also serves as the commit's subject.
func (r Request) Title() string {
	workloads := Workloads(r.Result)
	what := text.Plural(len(workloads), "workload")
	if len(workloads) == 1 && len(workloads[0].Name) <= 100 {
		what = string(workloads[0].Kind) + " " + workloads[0].Name
	}
	return fmt.Sprintf("Right-size %s in %s", what, r.Policy.Namespace)
}

// Body is Markdown, and ends with the request's mark.
func (r Request) Body() string {
	var details strings.Builder
	var total v1alpha1.WorkloadSavings
	unlisted := 0
	for _, s := range r.Subjects {
		changes := slices.DeleteFunc(slices.Clone(r.Result.Changes), func(c edit.Change) bool { return c.Workload != s.ID() })
		if len(changes) == 0 {
			continue
		}
		saved := r.saving(s, changes)
		savings.Sum(&total, saved)
		if section := r.section(s, changes, saved); details.Len()+len(section) <= maxDetailsSize {
			details.WriteString(section)
		} else {
			unlisted++
		}
	}
	if unlisted > 0 {
		fmt.Fprintf(&details, "The diff also changes %s.\n\n", text.Plural(unlisted, "more workload"))
	}
	ref := v1alpha1.RefTo(r.Policy.Name)
	return fmt.Sprintf("%s %s recommends these sizes from measured usage. In all, they %s.\n\n%s%s"+
		"Close this request to decline it: the same change is not proposed again. If you push to its branch, Attune stops updating it.\n\n%s",
		ref.Kind(), code(path.Join(ref.Namespace(r.Policy.Namespace), ref.Name)), money(total), details.String(), r.held()+r.leftOut(), MarkOf(r.Result).comment())
}

func (r Request) saving(s Subject, changes []edit.Change) v1alpha1.WorkloadSavings {
	to := v1alpha1.Sizes{}
	for _, c := range changes {
		if c.Field == edit.Request {
			to[c.Container] = to[c.Container].With(c.Resource, c.Amount, 0)
		}
	}
	return s.Advice.TemplateSavings(to)
}

func money(s v1alpha1.WorkloadSavings) string {
	switch net := s.MonthlySavingsMicros - s.MonthlyIncreaseMicros; {
	case net > 0:
		return "save about " + code(text.Dollars(net)) + " a month"
	case net < 0:
		return "cost about " + code(text.Dollars(-net)) + " more a month"
	}
	return "leave the monthly estimate as it is"
}

func (r Request) section(s Subject, changes []edit.Change, saved v1alpha1.WorkloadSavings) string {
	var b strings.Builder
	id := s.ID()
	fmt.Fprintf(&b, "### %s %s\n\n| Container | Value | Before | After | Evidence | File |\n|---|---|---|---|---|---|\n", id.Kind, code(id.Name))
	for _, c := range changes {
		row := []string{code(c.Container), c.Value(), before(s, c), code(c.To), evidence(s, c), code(c.File)}
		for _, cell := range row {
			b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		b.WriteString("|\n")
	}
	fmt.Fprintf(&b, "\nOver %s, these sizes %s.", text.Plural(s.Workload.Value.Replicas, "replica"), money(saved))
	if saved.Note != "" {
		b.WriteString(" Note: " + text.Sentence(saved.Note))
	}
	for _, move := range r.Result.Moves {
		if move.Workload == id {
			fmt.Fprintf(&b, "\n\nThe %s target of HPA %s moves with the request, from %d%% to %d%%, in %s.",
				code(move.Label()), code(move.HPA), move.From, move.To, code(move.File))
		}
	}
	for _, warning := range s.Advice.Warnings {
		b.WriteString("\n\n**Warning:** " + code(warning.Message))
	}
	explain := verdict.Kubectl("attune", "explain", "-n", id.Namespace, strings.ToLower(string(id.Kind))+"/"+id.Name)
	fmt.Fprintf(&b, "\n\n```sh\n%s\n```\n\n", verdict.Shell(explain, nil))
	return b.String()
}

// before falls back on the cluster's value where the files had none, as with a chart's default.
func before(s Subject, c edit.Change) string {
	if live := c.Field.Of(s.Advice.From[c.Container], c.Resource); c.From == "" && live > 0 {
		return code(size.Format(c.Resource, live)) + " (in the cluster)"
	}
	return cmp.Or(code(c.From), "not set")
}

func evidence(s Subject, c edit.Change) string {
	if c.Field != edit.Request {
		return ""
	}
	return s.Evidence(c.Container, c.Resource)
}

// Evidence words the usage behind one request. It is empty if there is none.
func (s Subject) Evidence(container string, r size.Resource) string {
	receipt := s.Record.Status.Receipt
	if receipt == nil {
		return ""
	}
	usage, derivation := recommend.UsageOf(&receipt.Evidence, container, r), receipt.Derivation(container, r)
	if usage == nil || derivation == nil || usage.Points == 0 {
		return ""
	}
	return fmt.Sprintf("p95 %s, peak %s; %s over %s; confidence %s", text.Size(r, usage.Window.P95), text.Size(r, usage.Peak),
		text.Plural(usage.Points, "sample"), text.Duration(usage.Newest.Sub(usage.Oldest.Time)), recommend.ConfidenceOf(derivation.Confidence))
}

func (r Request) held() string {
	var lines []string
	for _, s := range r.Subjects {
		for i, line := range s.holds() {
			lines = append(lines, fmt.Sprintf("%s It would %s.", code(fmt.Sprintf("%.400s", s.Workload.Value.String()+" "+text.Sentence(line))), money(s.Advice.Held[i].Worth)))
		}
	}
	return list("Held", lines)
}

func (r Request) leftOut() string {
	var lines []string
	for _, refusal := range r.Result.Refusals {
		lines = append(lines, fmt.Sprintf("%s, container %s: %s", code(refusal.Workload.String()), code(refusal.Container), code(Brief(refusal))))
	}
	return list("Not changed", lines)
}

func list(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	if len(lines) > maxListed {
		lines = append(lines[:maxListed], fmt.Sprintf("and %d more", len(lines)-maxListed))
	}
	return "### " + heading + "\n\n- " + strings.Join(lines, "\n- ") + "\n\n"
}

// Brief is a refusal on one line of bounded length.
func Brief(refusal edit.Refusal) string { return fmt.Sprintf("%.600s", text.Clean(refusal.Error())) }

// code keeps other people's text from being read as Markdown, a mention or a command.
func code(s string) string {
	if s == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(text.Clean(s), "`", "'") + "`"
}
