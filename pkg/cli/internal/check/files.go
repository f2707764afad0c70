package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/session"
)

const stdin = "-"

// fileReader gathers what the paths of -f hold.
type fileReader struct {
	*session.Session
	contents

	// seen holds the files that were read, so that one that is named twice counts once.
	seen sets.Set[string]
	// kept is the length of the texts that are kept for their lines.
	kept   int
	charts charts
}

func readFiles(ctx context.Context, s *session.Session, paths []string) (*contents, error) {
	r := &fileReader{Session: s, seen: sets.New[string]()}
	for _, path := range paths {
		if err := r.readPath(ctx, path); err != nil {
			return nil, err
		}
	}
	if r.objects == 0 {
		return nil, session.Problemf("-f %s holds no Kubernetes object", text.List(paths, 3)).
			Fixf("Give -f manifests or a kustomization. If they come from a pipe, see that the command before it worked.")
	}
	return &r.contents, nil
}

func (r *fileReader) readPath(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	switch {
	case path == stdin:
	case err != nil:
		return session.Problemf("%w", err).Fixf("Give -f a file, a directory, or - for standard input.")
	case !info.IsDir() && slices.Contains(kustomizationNames, info.Name()):
		return r.readKustomizations([]string{filepath.Dir(path)})
	case info.IsDir() && kustomizationIn(path) != "":
		return r.readKustomizations([]string{path})
	case info.IsDir() && isChart(path):
		return session.Problemf("%s is a Helm chart", path).
			Fixf("Render it with your values: `helm template NAME %s | kubectl attune check -f -`.", text.ShellQuote(path))
	case info.IsDir():
		return r.readDirectory(ctx, path)
	}
	return r.readFile(path, true)
}

var extensions = []string{".yaml", ".yml", ".json"}

func (r *fileReader) readDirectory(ctx context.Context, root string) error {
	var files, kustomizations []string
	// The separator makes the walk follow a root that is a link.
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.Clean(path); {
		case err != nil || path == filepath.Clean(root):
			return err
		case !entry.IsDir():
			if slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) && !hidden(entry) {
				files = append(files, path)
			}
			return nil
		case hidden(entry):
		case kustomizationIn(path) != "":
			kustomizations = append(kustomizations, path)
		case isChart(path):
			r.skip("the Helm chart " + path + ", which needs `helm template`")
		default:
			return ctx.Err()
		}
		return fs.SkipDir
	})
	if err == nil {
		err = r.readKustomizations(kustomizations)
	}
	for _, path := range files {
		if err == nil {
			err = errors.Join(r.readFile(path, false), ctx.Err())
		}
	}
	return err
}

func hidden(entry fs.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
}

// readFile refuses a file that is no manifest only if it was named. A directory also holds values and settings.
func (r *fileReader) readFile(path string, named bool) error {
	if r.seen.Has(identity(path)) {
		return nil
	}
	r.seen.Insert(identity(path))
	file, name, err := r.OpenFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := manifest.Text(file)
	if err != nil {
		return session.Problemf("cannot read %s: %w", name, err)
	}
	if !named && !bytes.Contains(content, []byte("apiVersion")) && !bytes.Contains(content, []byte("kind")) {
		return nil
	}
	before := r.objects
	err = r.take(name, content, func(o manifest.Object) origin {
		if template, line := o.Source(); template != "" {
			return rendered{&r.charts, template, line}
		}
		return written(path)
	})
	if !named && r.objects == before && errors.Is(err, manifest.ErrNoKind) {
		r.skip(path + ", which has no kind")
		return nil
	}
	return err
}

// identity is the same for each spelling of a file's path.
func identity(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	absolute, _ := filepath.Abs(path)
	return absolute
}

func (r *fileReader) take(name string, content []byte, originOf func(manifest.Object) origin) error {
	before := len(r.workloads)
	if err := manifest.Each(content, func(o manifest.Object) error { return r.add(o, originOf) }); err != nil {
		problem := session.Problemf("cannot read %s: %w", name, err)
		if hint := manifest.Hint(content); hint != "" {
			return problem.Fixf("%s", hint)
		}
		return problem
	}
	if len(r.workloads) > before {
		if r.kept += len(content); r.kept > manifest.MaxBytes {
			return fmt.Errorf("the files with workloads come to more than %d MiB; check them in parts", manifest.MaxBytes>>20)
		}
	}
	return nil
}
