package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// GitHub refuses a body over 65,536 characters. These leave room for the mark.
const (
	// MaxWorkloads is how many workloads one request changes. The rest follow its merge.
	MaxWorkloads   = 50
	maxDetailsSize = 30_000
	maxRefusals    = 10
)

// Request is the material of a pull request.
type Request struct {
	Policy   *v1alpha1.AttunePolicy
	Subjects []Subject
	Result   edit.Result
	Prices   settings.Prices
	Nodes    []snapshot.Amounts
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
	return fmt.Sprintf("AttunePolicy %s recommends these sizes from measured usage. In all, they %s.\n\n%s%s"+
		"Close this request to decline it: the same change is not proposed again. If you push to its branch, Attune stops updating it.\n\n%s",
		code(r.Policy.Namespace+"/"+r.Policy.Name), money(total), details.String(), r.leftOut(), MarkOf(r.Result).comment())
}

// saving counts from the template, since pods may have been resized in place already.
func (r Request) saving(s Subject, changes []edit.Change) v1alpha1.WorkloadSavings {
	to := v1alpha1.Sizes{}
	for _, c := range changes {
		if c.Field == edit.Request {
			to[c.Container] = to[c.Container].With(c.Resource, c.Amount, 0)
		}
	}
	return savings.OfTemplate(s.Workload, s.Record.Status.Savings.Billing, to, r.Prices)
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
		row := []string{code(c.Container), c.Value(), before(s, c), code(c.To), evidence(s.Record.Status.Receipt, c), code(c.File)}
		for _, cell := range row {
			b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		b.WriteString("|\n")
	}
	fmt.Fprintf(&b, "\nOver %s, these sizes %s.", text.Plural(s.Workload.Replicas, "replica"), money(saved))
	if saved.Note != "" {
		b.WriteString(" Note: " + text.Sentence(saved.Note))
	}
	for _, warning := range s.Warnings(r.Nodes) {
		b.WriteString("\n\n**Warning:** " + code(warning))
	}
	explain := verdict.Kubectl("attune", "explain", "-n", id.Namespace, strings.ToLower(string(id.Kind))+"/"+id.Name)
	fmt.Fprintf(&b, "\n\n```sh\n%s\n```\n\n", verdict.Shell(explain, nil))
	return b.String()
}

// before falls back on the cluster's value where the files had none, as with a chart's default.
func before(s Subject, c edit.Change) string {
	if live := c.Field.Of(s.Workload.TemplateSizes()[c.Container], c.Resource); c.From == "" && live > 0 {
		return code(size.Format(c.Resource, live)) + " (in the cluster)"
	}
	return cmp.Or(code(c.From), "not set")
}

func evidence(receipt *v1alpha1.Receipt, c edit.Change) string {
	if receipt == nil || c.Field != edit.Request {
		return ""
	}
	usage, derivation := recommend.UsageOf(&receipt.Evidence, c.Container, c.Resource), receipt.Derivation(c.Container, c.Resource)
	if usage == nil || derivation == nil || usage.Points == 0 {
		return ""
	}
	return fmt.Sprintf("p95 %s, peak %s; %s over %s; confidence %s", text.Size(c.Resource, usage.Window.P95), text.Size(c.Resource, usage.Peak),
		text.Plural(usage.Points, "sample"), text.Duration(usage.Newest.Sub(usage.Oldest.Time)), recommend.ConfidenceOf(derivation.Confidence))
}

func (r Request) leftOut() string {
	refusals := r.Result.Refusals
	if len(refusals) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("### Not changed\n\n")
	for _, refusal := range refusals[:min(len(refusals), maxRefusals)] {
		fmt.Fprintf(&b, "- %s, container %s: %s\n", code(refusal.Workload.String()), code(refusal.Container), code(Brief(refusal)))
	}
	if len(refusals) > maxRefusals {
		fmt.Fprintf(&b, "- and %d more\n", len(refusals)-maxRefusals)
	}
	return b.String() + "\n"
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
