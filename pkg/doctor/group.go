package doctor

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/doctor/internal/check"
)

// summarizer turns what the checks found into a report.
type summarizer struct {
	connection, ignore []string
	reach              func(check.Script) int
}

func (s summarizer) check(ran *check.Ran) Check {
	c := Check{ID: string(ran.ID), Group: ran.Group, Optional: ran.Optional}
	for _, f := range s.group(ran.Findings) {
		switch f.ID = cmp.Or(f.ID, c.ID); {
		case slices.Contains(s.ignore, f.ID) || slices.Contains(s.ignore, c.ID):
			c.Ignored++
		case f.Status == StatusNote:
			c.Notes = append(c.Notes, f)
		default:
			c.Findings = append(c.Findings, f)
		}
	}
	switch {
	case len(c.Findings) > 0:
		first := c.Findings[0]
		c.Status, c.Message, c.Fix = first.Status, first.Message, first.WholeFix()
	case c.Ignored > 0:
		c.Status, c.Message = StatusSkip, "silenced by --ignore"
	case len(c.Notes) > 0:
		c.Status, c.Message = StatusPass, "nothing that was asked for is held"
	case ran.Skipped != "":
		c.Status, c.Message = StatusSkip, bundle.WithoutCredentials(ran.Skipped)
	case ran.Next != nil:
		c.Status, c.Message = StatusPass, ran.Fine+": `"+verdict.Shell(ran.Next, s.connection)+"`"
	default:
		c.Status, c.Message = StatusPass, bundle.WithoutCredentials(ran.Fine)
	}
	return c
}

// group makes one finding of each cause, failures first and then the widest.
func (s summarizer) group(findings []check.Finding) []Finding {
	type key struct {
		severity check.Severity
		topic    string
	}
	index := map[key]int{}
	var groups [][]check.Finding
	for _, f := range findings {
		k := key{f.Severity, cmp.Or(f.Reason, f.Topic, f.Cause)}
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], f)
	}
	slices.SortStableFunc(groups, func(a, b []check.Finding) int { return cmp.Or(int(b[0].Severity-a[0].Severity), len(b)-len(a)) })
	var joined []Finding
	for _, same := range groups {
		joined = append(joined, s.join(same))
	}
	return joined
}

var statuses = map[check.Severity]Status{check.Note: StatusNote, check.Warn: StatusWarn, check.Fail: StatusFail}

// join words the cause as the first finding does.
func (s summarizer) join(same []check.Finding) Finding {
	first := same[0]
	joined := Finding{ID: first.Reason, Status: statuses[first.Severity], Message: bundle.WithoutCredentials(first.Cause)}
	var fixes, effects []string
	var script check.Script
	for _, f := range same {
		fixes, effects, script = append(fixes, sentence(f.Fix)), append(effects, sentence(f.Effect)), append(script, f.Commands...)
		likewise := f.Cause != first.Cause
		if likewise {
			f.Detail = strings.TrimSuffix(f.Cause+", "+f.Detail, ", ")
		}
		if o := f.Object; o.Name != "" {
			joined.Objects = append(joined.Objects, Object{o.Kind, o.Namespace, o.Name, bundle.WithoutCredentials(f.Detail), likewise})
		}
	}
	for _, line := range script {
		var piped []string
		for _, command := range line {
			piped = append(piped, verdict.Shell(command, s.connection))
		}
		joined.Commands = append(joined.Commands, strings.Join(piped, " | "))
	}
	joined.Fix, joined.Effect, joined.Reach = fewOf(fixes), fewOf(effects), s.reach(script)
	joined.Commands, joined.Objects = distinct(joined.Commands), distinct(joined.Objects)
	if joined.Effect != "" && !slices.ContainsFunc(script, func(line []verdict.Command) bool { return editedBy(line[0]) != edited{} }) {
		joined.Reach = workloadsAmong(same)
	}
	return joined
}

func fewOf(sentences []string) string {
	const most = 2
	sentences = distinct(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }))
	return bundle.WithoutCredentials(strings.Join(sentences[:min(len(sentences), most)], " "))
}

func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// sentence is for fixes, which begin with a verb.
func sentence(fix string) string {
	first, width := utf8.DecodeRuneInString(fix)
	if fix == "" || strings.HasPrefix(fix, "kubectl ") {
		return fix
	}
	fix = string(unicode.ToUpper(first)) + fix[width:]
	if strings.HasSuffix(fix, ", or") || strings.HasSuffix(fix, ", then") {
		// The command ends it.
		return fix + ":"
	}
	return text.Sentence(fix)
}
