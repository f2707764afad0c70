package check

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/session"
)

var kustomizationNames = konfig.RecognizedKustomizationFileNames()

// kustomizationIn returns the path of a directory's kustomization, if it has one.
func kustomizationIn(dir string) string {
	for _, name := range kustomizationNames {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// build is a kustomization as Kustomize's own engine renders it, with the files that went in.
type build struct {
	filesys.FileSystem

	kustomization string
	output        []byte
	err           error
	// inputs is in the order of reading, in which a patch comes after what it patches.
	inputs []input
	// parts holds the workloads and patches of the inputs, and loose the inputs that have none.
	parts map[v1alpha1.WorkloadKind][]part
	loose []input
}

type input struct {
	path    string
	content []byte
}

type part struct {
	manifest.Place

	file, name string
}

// ReadFile notes what Kustomize reads.
func (b *build) ReadFile(path string) ([]byte, error) {
	content, err := b.FileSystem.ReadFile(path)
	if err == nil {
		b.inputs = append(b.inputs, input{path, content})
	}
	return content, err
}

func kustomize(dir string) *build {
	b := &build{FileSystem: filesys.MakeFsOnDisk(), kustomization: kustomizationIn(dir)}
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(b, dir)
	if b.err = err; err == nil {
		b.output, b.err = objects.AsYaml()
	}
	return b
}

var component = regexp.MustCompile(`(?m)^kind: *["']?Component\b`)

// readKustomizations leaves out those that are only parts of others. Their files are then not read again on their own.
func (r *fileReader) readKustomizations(dirs []string) error {
	builds, included := make([]*build, len(dirs)), map[string]bool{}
	for i, dir := range dirs {
		builds[i] = kustomize(dir)
		for n, in := range builds[i].inputs {
			r.seen.Insert(in.path)
			included[in.path] = included[in.path] || n > 0 || len(dirs) > 1 && component.Match(in.content)
		}
	}
	for _, b := range builds {
		if included[identity(b.kustomization)] && len(builds) > 1 {
			continue
		}
		if b.err != nil {
			return session.Problemf("cannot build %s: %w", b.kustomization, b.err).
				Fixf("If it needs plugins or flags, pipe the output of `kustomize build` to `-f -`.")
		}
		if err := r.take("the output of "+b.kustomization, b.output, func(manifest.Object) origin { return b }); err != nil {
			return err
		}
	}
	return nil
}

// index sorts the inputs. Those of a remote base are gone by now, and are left out.
func (b *build) index() {
	b.parts = map[v1alpha1.WorkloadKind][]part{}
	dir := filepath.Dir(b.kustomization)
	for _, in := range b.inputs {
		relative, err := filepath.Rel(identity(dir), in.path)
		if in.path = filepath.Join(dir, relative); err != nil || !b.Exists(in.path) {
			continue
		}
		content, _ := manifest.Text(bytes.NewReader(in.content))
		loose := true
		// A JSON patch or a ConfigMap's file is no manifest, and need not be.
		_ = manifest.Each(content, func(o manifest.Object) error {
			if kind := v1alpha1.WorkloadKind(o.GetKind()); workload.KindOf(kind) != nil {
				b.parts[kind], loose = append(b.parts[kind], part{o.Place, in.path, o.GetName()}), false
			}
			return nil
		})
		if loose {
			b.loose = append(b.loose, input{in.path, content})
		}
	}
}

// partsOf returns an object's definition, then its patches. They have its name, without the prefixes and suffixes.
func (b *build) partsOf(q query) (parts []part) {
	for _, p := range b.parts[q.kind.Name] {
		switch {
		case !strings.Contains(q.name, p.name) || len(parts) > 0 && len(p.name) < len(parts[0].name):
		case len(parts) > 0 && len(p.name) > len(parts[0].name):
			parts = []part{p}
		default:
			parts = append(parts, p)
		}
	}
	return parts
}

// locate prefers the last file that gives a field the value that it ends up with.
func (b *build) locate(lines *manifest.Finder, q query) (string, int) {
	if b.parts == nil {
		b.index()
	}
	parts := b.partsOf(q)
	if final := lines.Find(q.Place, q.path...); q.Resource != "" && final.Value != "" {
		for _, p := range slices.Backward(parts) {
			if field := lines.Find(p.Place, q.path...); field.Value == final.Value {
				return p.file, field.Line
			}
		}
		for _, in := range slices.Backward(b.loose) {
			if line := patchLine(in.content, q, final.Value, parts); line > 0 {
				return in.path, line
			}
		}
	}
	if len(parts) == 0 {
		return b.kustomization, 1
	}
	return parts[0].file, lines.Find(parts[0].Place, q.path...).Line
}

// patchLine finds a value in an inline patch or a JSON patch: of several, the nearest to the workload's name.
func patchLine(content []byte, q query, value string, parts []part) (line int) {
	name := q.name
	if len(parts) > 0 {
		name = parts[0].name
	}
	mention := regexp.MustCompile(`name"?: *["']?` + regexp.QuoteMeta(name) + `["',\s}]`).FindIndex(content)
	distance := func(match []int) int {
		if mention == nil {
			return match[0]
		}
		return max(match[0]-mention[0], mention[0]-match[0])
	}
	matches := regexp.MustCompile(`\b(value|`+string(q.Resource)+`)"?: *["']?`+regexp.QuoteMeta(value)+`(["',\s}]|$)`).FindAllIndex(content, -1)
	if len(matches) == 0 {
		return 0
	}
	nearest := slices.MinFunc(matches, func(a, b []int) int { return distance(a) - distance(b) })
	return 1 + bytes.Count(content[:nearest[0]], []byte("\n"))
}
