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

func summarize(ran *check.Ran, connection []string) Check {
	c := Check{ID: string(ran.ID), Group: ran.Group, Optional: ran.Optional, Findings: group(ran.Findings, connection)}
	switch {
	case len(c.Findings) > 0:
		first := c.Findings[0]
		c.Status, c.Message, c.Fix = first.Status, first.Message, first.WholeFix()
	case ran.Skipped != "":
		c.Status, c.Message = StatusSkip, bundle.WithoutCredentials(ran.Skipped)
	case ran.Next != nil:
		c.Status, c.Message = StatusPass, ran.Fine+": `"+verdict.Shell(ran.Next, connection)+"`"
	default:
		c.Status, c.Message = StatusPass, bundle.WithoutCredentials(ran.Fine)
	}
	return c
}

// group makes one finding of each cause, failures first and then the widest.
func group(findings []check.Finding, connection []string) []Finding {
	type key struct {
		severity check.Severity
		topic    string
	}
	index := map[key]int{}
	var groups [][]check.Finding
	for _, f := range findings {
		k := key{f.Severity, cmp.Or(f.Topic, f.Cause)}
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], f)
	}
	slices.SortStableFunc(groups, func(a, b []check.Finding) int { return cmp.Or(int(b[0].Severity-a[0].Severity), len(b)-len(a)) })
	var joined []Finding
	for _, same := range groups {
		joined = append(joined, join(same, connection))
	}
	return joined
}

func join(same []check.Finding, connection []string) Finding {
	first := same[0]
	varies := slices.ContainsFunc(same, func(f check.Finding) bool { return f.Cause != first.Cause })
	joined := Finding{Status: StatusWarn, Message: first.Cause}
	if first.Severity == check.Fail {
		joined.Status = StatusFail
	}
	if varies {
		joined.Message = first.Topic
	}
	joined.Message = bundle.WithoutCredentials(joined.Message)
	var fixes []string
	for _, f := range same {
		fixes = append(fixes, sentence(f.Fix))
		for _, line := range f.Commands {
			var piped []string
			for _, command := range line {
				piped = append(piped, verdict.Shell(command, connection))
			}
			joined.Commands = append(joined.Commands, strings.Join(piped, " | "))
		}
		if varies {
			f.Detail = strings.TrimSuffix(f.Cause+", "+f.Detail, ", ")
		}
		if o := f.Object; o.Name != "" {
			joined.Objects = append(joined.Objects, Object{o.Kind, o.Namespace, o.Name, bundle.WithoutCredentials(f.Detail)})
		}
	}
	const maxFixes = 2
	fixes = distinct(fixes)
	joined.Fix = bundle.WithoutCredentials(strings.TrimSpace(strings.Join(fixes[:min(len(fixes), maxFixes)], " ")))
	joined.Commands, joined.Objects = distinct(joined.Commands), distinct(joined.Objects)
	return joined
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
	return text.Sentence(string(unicode.ToUpper(first)) + fix[width:])
}
