package architecture_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module, parts = "attune.io/attune/", "internal/decide"

func under(importPath, prefix string) bool {
	return importPath == prefix || strings.HasPrefix(importPath, prefix+"/")
}

func underAny(importPath string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return under(importPath, prefix) })
}

// locate returns the package's layer and row, or row -1.
func locate(dir string) (found layer, row int) {
	row = -1
	for i, layers := range rows {
		for _, l := range layers {
			if parent, each := strings.CutSuffix(l.prefix, "*"); each && strings.HasPrefix(dir, parent) {
				child, _, _ := strings.Cut(dir[len(parent):], "/")
				l.prefix = parent + child
			}
			if under(dir, l.prefix) && len(l.prefix) > len(found.prefix) {
				found, row = l, i
			}
		}
	}
	return found, row
}

func violations(t *testing.T, name string, source []byte) []string {
	t.Helper()
	own, row := locate(path.Dir(name))
	if row < 0 {
		return []string{"its package is in no row of test/architecture/layers_test.go; add it"}
	}
	mode := parser.ImportsOnly
	if own.pure {
		mode = parser.SkipObjectResolution
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, mode)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		if problem := importProblem(own, row, imported); problem != "" {
			found = append(found, fmt.Sprintf("imports %s, %s", imported, problem))
		}
		if own.pure {
			found = append(found, impureUses(file, spec, imported)...)
		}
	}
	return found
}

func importProblem(own layer, row int, imported string) string {
	dir, ours := strings.CutPrefix(imported, module)
	other, otherRow := locate(dir)
	first, _, _ := strings.Cut(imported, "/")
	switch {
	case ours && other != own && otherRow >= row:
		return "which is not in a row above it"
	case ours && other != own && path.Dir(own.prefix) == parts && path.Dir(other.prefix) == parts:
		return "which is another part of decide"
	case ours && underAny(dir, barred[own.prefix]):
		return "which is barred there"
	case !own.pure:
		return ""
	case ours && !other.pure,
		!ours && strings.Contains(first, ".") && !underAny(imported, pureModules),
		underAny(imported, impureImports):
		return "which is not pure"
	}
	return ""
}

func impureUses(file *ast.File, spec *ast.ImportSpec, imported string) []string {
	local := path.Base(imported)
	if spec.Name != nil {
		local = spec.Name.Name
	}
	var found []string
	for node := range ast.Preorder(file) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok || !slices.Contains(impureNames[imported], selector.Sel.Name) {
			continue
		}
		if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Name == local {
			found = append(found, fmt.Sprintf("uses %s.%s, which is not pure", local, selector.Sel.Name))
		}
	}
	return found
}

// eachSource visits every Go file of the module that is not a test.
func eachSource(t *testing.T, visit func(name string, source []byte)) {
	t.Helper()
	root := os.DirFS("../..")
	checked := 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() {
			_, noModule := fs.Stat(root, name+"/go.mod")
			if noModule == nil || entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			return nil
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		checked++
		visit(name, source)
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestPackagesImportOnlyFromAboveAndTheCoreIsPure(t *testing.T) {
	eachSource(t, func(name string, source []byte) {
		for _, violation := range violations(t, name, source) {
			t.Errorf("%s: %s", name, violation)
		}
	})
}

func TestEachKindOfViolationIsCaught(t *testing.T) {
	for _, c := range []struct{ dir, source, want string }{
		{"internal/gate", `import "attune.io/attune/internal/shape"`, ""},
		{"internal/gate", `import "attune.io/attune/internal/decide"`, "not in a row above"},
		{"pkg/cli", `import "attune.io/attune/pkg/agent"`, "not in a row above"},
		{"pkg/agent/internal/apply", `import "attune.io/attune/pkg/agent"`, "not in a row above"},
		{"cmd/agent", `import "attune.io/attune/test/sandbox"`, "not in a row above"},
		{"internal/gate", `import "attune.io/attune/internal/version"`, "not pure"},
		{"internal/gate", `import "k8s.io/client-go/rest"`, "not pure"},
		{"internal/gate", `import "log/slog"`, "not pure"},
		{"internal/gate", `import clock "time"; var now = clock.Now`, "uses clock.Now"},
		{"internal/gate", `import "time"; func f(a, b time.Time) bool { return a.After(b) }`, ""},
		{"internal/gather", `import "time"; var now = time.Now`, ""},
		{"internal/decide/safety", `import "attune.io/attune/internal/settings"`, "barred"},
		{"internal/decide/safety", `import "attune.io/attune/internal/goal"`, "not in a row above"},
		{"internal/decide/safety", `import "attune.io/attune/internal/gate"`, "not in a row above"},
		{"internal/decide/newpart", `import "attune.io/attune/internal/goal"`, ""},
		{"internal/decide/newpart", `import "attune.io/attune/internal/decide/apply"`, "not in a row above"},
		{"internal/decide/apply", `import "attune.io/attune/internal/decide/newpart"`, "not in a row above"},
		{"internal/decide/newpart", `import "attune.io/attune/internal/decide/safety"`, "another part"},
		{"internal/decide/newpart", `import "os"`, "not pure"},
		{"internal/decide", `import "attune.io/attune/internal/decide/newpart"`, ""},
		{"internal/gatekeeper", ``, "in no row"},
	} {
		got := strings.Join(violations(t, c.dir+"/x.go", []byte("package x; "+c.source)), "; ")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s with %s: got %q, want %q", c.dir, c.source, got, c.want)
		}
	}
}
