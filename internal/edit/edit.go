// Package edit puts container sizes into a repository's files: manifests,
// Kustomize overlays and Helm values. It reads an fs.FS and returns the new
// contents, so a checkout and a forge's API look alike to it.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Workload identifies a workload in a cluster.
type Workload struct {
	Kind      v1alpha1.WorkloadKind `json:"kind"`
	Namespace string                `json:"namespace"`
	Name      string                `json:"name"`
}

func (w Workload) String() string { return fmt.Sprintf("%s %s/%s", w.Kind, w.Namespace, w.Name) }

// PodLevel stands in Target.Sizes for the pod's own resources. No container can have the name.
const PodLevel = "(pod)"

// Target is what one workload's files should say.
type Target struct {
	Workload
	// Live is the workload in the cluster, or nil. Its labels and its owner say where it
	// came from, and its sizes tell its values from those of others.
	Live *workload.Workload
	// Neighbours are the workloads that are known, with or without a new size. They are the same for all targets.
	Neighbours []Target
	// Sizes holds the values to write. A zero is left as it is.
	Sizes v1alpha1.Sizes
	// Helm says where containers that a chart renders get their resources. The
	// first entry that matches a container counts.
	Helm []v1alpha1.HelmValues
	// MinChange leaves a resource alone if the files are already this
	// close to its request and its limit.
	MinChange size.Ratio
	// Allows, if set, judges the changes that are left when a container is refused.
	Allows func([]Change) bool
	// Retarget, if set, is given the workload's changes with the requests that stay, and returns the HPA targets that must move with them.
	Retarget func([]Change) []v1alpha1.HPAMove
}

func (t Target) identity() identity { return identity{t.Name, t.Namespace} }

// Result is the outcome of an edit. Nothing has been written.
type Result struct {
	Files    []File
	Changes  []Change
	Refusals []Refusal
	Moves    []Move
}

// File is a file that must change.
type File struct {
	Path string
	// Before is nil for a new file.
	Before, After []byte
}

// Field is a request or a limit.
type Field string

// The fields, as manifests name them.
const (
	Request Field = "requests"
	Limit   Field = "limits"
)

// Of returns this field of a size.
func (f Field) Of(s v1alpha1.Size, r size.Resource) int64 {
	if f == Limit {
		return s.Limit(r)
	}
	return s.Request(r)
}

// Fields lists them in the order in which they are written.
var Fields = [...]Field{Request, Limit}

// Change is one value that was replaced or added.
type Change struct {
	Workload  Workload      `json:"workload"`
	Container string        `json:"container"`
	Resource  size.Resource `json:"resource"`
	Field     Field         `json:"field"`
	// From is the value as the files had it, or empty if they had none.
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	File string `json:"file"`
	// Amount is To in millicores or bytes.
	Amount int64 `json:"-"`
}

// Value names what changed, as in "cpu request".
func (c Change) Value() string {
	return string(c.Resource) + " " + strings.TrimSuffix(string(c.Field), "s")
}

// Refusal says why a container was left alone.
type Refusal struct {
	Workload  Workload `json:"workload"`
	Container string   `json:"container"`
	Problem
}

// Cause is a kind of Problem.
type Cause string

// The causes.
const (
	NotFound   Cause = "NotFound"
	Ambiguous  Cause = "Ambiguous"
	Templated  Cause = "Templated"
	Shared     Cause = "Shared"
	Unreadable Cause = "Unreadable"
	Unsafe     Cause = "Unsafe"
)

// Problem is a reason to change nothing.
type Problem struct {
	Cause   Cause    `json:"cause"`
	Files   []string `json:"files,omitempty"`
	Message string   `json:"message"`
	Fix     string   `json:"fix"`
}

func (p *Problem) Error() string {
	if len(p.Files) == 0 {
		return p.Message + "; " + p.Fix
	}
	return fmt.Sprintf("%s (%s); %s", p.Message, strings.Join(p.Files, ", "), p.Fix)
}

// Editor works out edits. With no Engines it renders nothing, and takes every chart for a remote one.
type Editor struct{ Engines Engines }

// Apply is Editor.Apply with no engines.
func Apply(repository fs.FS, scope string, targets []Target) (Result, error) {
	return Editor{}.Apply(repository, scope, targets)
}

// Apply works out the edits. It changes only files within scope, a file or a
// directory of the repository, but reads the bases that those build on. A
// container is edited wholly or not at all. An error means that the repository
// could not be read.
func (e Editor) Apply(repository fs.FS, scope string, targets []Target) (Result, error) {
	// Each round starts afresh, without the workloads that Kustomize or the gates have disproved.
	for disproved := (map[Workload]*Problem{}); ; {
		objects, err := load(repository, scope, targets...)
		if err != nil {
			return Result{}, err
		}
		t := &planner{helm: newHelm(objects, e.Engines, targets)}
		result, err := t.apply(targets, disproved)
		if err != nil {
			return Result{}, err
		}
		failed := map[Workload]*Problem{}
		maps.Copy(failed, t.proveOverlays())
		maps.Copy(failed, unsafeInPart(targets, result))
		if len(failed) == 0 || t.failure != nil {
			return result, t.failure
		}
		maps.Copy(disproved, failed)
	}
}

// unsafeInPart returns the workloads whose changes must not be made without those that were refused.
func unsafeInPart(targets []Target, result Result) map[Workload]*Problem {
	refused, changes := map[Workload]*Refusal{}, byWorkload(result.Changes)
	for i, r := range result.Refusals {
		refused[r.Workload] = &result.Refusals[i]
	}
	unsafe := map[Workload]*Problem{}
	for _, target := range targets {
		_, podLevel := target.Sizes[PodLevel]
		r, made := refused[target.Workload], changes[target.Workload]
		if r != nil && len(made) > 0 && (podLevel || target.Allows != nil && !target.Allows(made)) {
			unsafe[target.Workload] = &Problem{Cause: Unsafe, Files: r.Files, Message: "it must change together with " + r.Container + ", which cannot be edited", Fix: r.Fix}
		}
	}
	return unsafe
}

func byWorkload(changes []Change) map[Workload][]Change {
	grouped := map[Workload][]Change{}
	for _, c := range changes {
		grouped[c.Workload] = append(grouped[c.Workload], c)
	}
	return grouped
}

// planner finds each container's place, writes it, and has the result proved.
type planner struct {
	*helm

	// templated lists, by kind, the files that make objects under names that are not known.
	templated map[string][]string
}

func (t *planner) apply(targets []Target, disproved map[Workload]*Problem) (result Result, err error) {
	var kept []Change
	for _, j := range t.jobs(targets) {
		j.problem = cmp.Or(j.problem, disproved[j.target.Workload])
		changes, err := t.run(j)
		if problem, ok := errors.AsType[*Problem](err); ok {
			result.Refusals = append(result.Refusals, Refusal{Workload: j.target.Workload, Container: j.container, Problem: *problem})
		} else if err != nil {
			return Result{}, err
		} else if j.target.Retarget != nil {
			kept = append(kept, j.kept(changes)...)
		}
		result.Changes = append(result.Changes, changes...)
	}
	if result.Moves, err = retarget(t.tree, targets, byWorkload(result.Changes), byWorkload(kept)); err != nil {
		return Result{}, err
	}
	result.Files = t.changed()
	slices.SortFunc(result.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return result, t.failure
}
