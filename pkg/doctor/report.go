package doctor

import (
	"slices"
	"strings"
)

// Report is the result of every check, in a fixed order.
type Report struct {
	// Namespace is empty if all were checked.
	Namespace string `json:"namespace,omitempty"`
	// Policy is set if only one was checked.
	Policy string  `json:"policy,omitempty"`
	Checks []Check `json:"checks"`
}

// Failed reports whether a required check failed.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == StatusFail })
}

// Status is how a check ended.
type Status string

// The statuses.
const (
	StatusPass Status = "pass"
	StatusWarn Status = "warn"
	StatusFail Status = "fail"
	StatusSkip Status = "skip"
)

// Check is the result of one check.
type Check struct {
	// ID is its heading in docs/troubleshooting.md.
	ID    string `json:"id"`
	Group string `json:"group"`
	// Optional checks never fail.
	Optional bool   `json:"optional,omitempty"`
	Status   Status `json:"status"`
	// Message is the most severe finding's, or says what passed or why it was skipped.
	Message string `json:"message"`
	// Fix is the most severe finding's WholeFix.
	Fix string `json:"fix"`
	// Findings has the most severe first.
	Findings []Finding `json:"findings,omitempty"`
}

// Finding is one cause, with every object that it affects.
type Finding struct {
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Commands are lines for a POSIX shell.
	Commands []string `json:"commands,omitempty"`
	Objects  []Object `json:"objects,omitempty"`
}

// WholeFix is the Fix, with the Commands on lines of their own.
func (f *Finding) WholeFix() string {
	return strings.TrimSpace(f.Fix + "\n" + strings.Join(f.Commands, "\n"))
}

// Object is something that a finding affects.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Detail is what is particular to this object.
	Detail string `json:"detail,omitempty"`
}
