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
	Policy string `json:"policy,omitempty"`
	// Workload is set, as Kind/name, if only one was checked.
	Workload string  `json:"workload,omitempty"`
	Checks   []Check `json:"checks"`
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
	// StatusNote is only a finding's, in a check's Notes.
	StatusNote Status = "note"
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
	// Notes would matter only under settings that nobody has asked for.
	Notes []Finding `json:"notes,omitempty"`
	// Ignored counts the findings that Options.Ignore left out.
	Ignored int `json:"ignored,omitempty"`
}

// Finding is one cause, with every object that it affects.
type Finding struct {
	// ID is the agent's reason for it, or else its check's id.
	ID      string `json:"id"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Effect says what follows from Commands that change something.
	Effect string `json:"effect,omitempty"`
	// Reach counts the workloads that the Commands bear on. It is zero if that is none, or is not known.
	Reach int `json:"reach,omitempty"`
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
	// Likewise is set if its cause has other names or figures than the Message. Detail then starts with it.
	Likewise bool `json:"likewise,omitempty"`
}
