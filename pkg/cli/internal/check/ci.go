package check

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"attune.io/attune/internal/review"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/version"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/explain"
)

// repositoryRoot is the checkout around the working directory or, outside one, that directory.
func repositoryRoot() string {
	start := identity(".")
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return start
}

// fromRoot gives a path as a forge knows it. One that is not in the checkout stays as it is.
func fromRoot(root, file string) string {
	if _, err := os.Stat(file); err == nil {
		if relative, err := filepath.Rel(root, identity(file)); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	return filepath.ToSlash(file)
}

func fullMessage(f explain.Finding) string {
	return strings.TrimSpace(text.Clean(subject(f)+": "+f.Message) + "\n" + text.Clean(f.Fix))
}

var (
	annotationMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeAnnotations writes GitHub's workflow commands. A step shows only ten of each
// level, so the outcome comes first.
func (v view) writeAnnotations(w io.Writer, root string) error {
	var out strings.Builder
	fmt.Fprintf(&out, "::notice title=Review of sizes::%s\n", annotationMessage.Replace(v.outcome()))
	for _, f := range v.Findings {
		level, place := f.Severity, ""
		if level == review.Note.String() {
			level = "notice"
		}
		if f.File != stdin {
			place = fmt.Sprintf("file=%s,line=%d,", text.Clean(annotationProperty.Replace(fromRoot(root, f.File))), f.Line)
		}
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, place, f.Reason, annotationMessage.Replace(fullMessage(f)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// The part of SARIF 2.1.0 that code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			MonthlyCostChangeMicros int64 `json:"monthlyCostChangeMicros"`
		} `json:"properties"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID    review.Reason `json:"id"`
		Short sarifText     `json:"shortDescription"`
		Full  sarifText     `json:"fullDescription"`
		Help  sarifText     `json:"help"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

// sarifMessage keeps brackets from making a link, and braces from making a placeholder.
var sarifMessage = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func (v view) writeSARIF(w io.Writer, root string) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, run.Properties.MonthlyCostChangeMicros = "attune", version.String(), v.MonthlyCostChangeMicros
	for _, rule := range review.Rules {
		driver.Rules = append(driver.Rules, sarifRule{rule.Reason, sarifText{rule.Title}, sarifText{rule.Why}, sarifText{rule.Advice}})
	}
	for _, f := range v.Findings {
		var at sarifLocation
		// A pull request shows a result only if it changed all of its lines, so a region is one line.
		at.Physical.Artifact.URI, at.Physical.Region = (&url.URL{Path: fromRoot(root, f.File)}).String(), sarifRegion{f.Line, 1, f.Line, 2}
		run.Results = append(run.Results, sarifResult{f.Reason, f.Severity, sarifText{sarifMessage.Replace(fullMessage(f))}, []sarifLocation{at}})
	}
	encoded, err := cmdline.Encode(cmdline.FormatJSON, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
	if err == nil {
		_, err = w.Write(encoded)
	}
	return err
}
