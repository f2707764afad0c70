package architecture_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// A type beyond these does several jobs, however short each of its files is.
const maxMethods, maxFilesPerType = 45, 8

// extent is how far a type reaches: its methods, and the files that hold them or its declaration.
type extent struct {
	methods int
	files   map[string]bool
}

// extents is keyed by directory and type name.
type extents map[string]*extent

func (all extents) add(t *testing.T, name string, source []byte) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	note := func(typeName string, methods int) {
		key := path.Dir(name) + "." + typeName
		if all[key] == nil {
			all[key] = &extent{files: map[string]bool{}}
		}
		all[key].methods += methods
		all[key].files[name] = true
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil {
				note(receiverName(d.Recv.List[0].Type), 1)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if declared, ok := spec.(*ast.TypeSpec); ok {
					note(declared.Name.Name, 0)
				}
			}
		}
	}
}

// receiverName finds T in T, *T and *T[K, V].
func receiverName(receiver ast.Expr) string {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

func (all extents) tooLarge() (found []string) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if e := all[name]; e.methods > maxMethods || len(e.files) > maxFilesPerType {
			found = append(found, fmt.Sprintf("%s has %d methods in %d files", name, e.methods, len(e.files)))
		}
	}
	return found
}

func TestNoTypeIsTooLarge(t *testing.T) {
	all := extents{}
	eachSource(t, func(name string, source []byte) { all.add(t, name, source) })
	for _, problem := range all.tooLarge() {
		t.Errorf("%s; the limits are %d and %d, so split it by job", problem, maxMethods, maxFilesPerType)
	}
}

func TestATypeIsTooLargeJustPastEitherLimit(t *testing.T) {
	receivers := []string{"(T)", "(t *T)", "(t *T[K, V])"}
	for _, c := range []struct {
		methods, files int
		want           string
	}{
		{45, 8, ""},
		{46, 2, "a.T has 46 methods in 2 files"},
		{8, 9, "a.T has 8 methods in 9 files"},
	} {
		all := extents{}
		all.add(t, "a/type.go", []byte("package a; type T struct{}; func F() {}"))
		all.add(t, "b/namesake.go", []byte("package b; func (T) M() {}"))
		for i := range c.methods {
			all.add(t, fmt.Sprintf("a/%d.go", i%(c.files-1)), fmt.Appendf(nil, "package a; func %s M%d() {}", receivers[i%len(receivers)], i))
		}
		if got := strings.Join(all.tooLarge(), "; "); got != c.want {
			t.Errorf("%d methods in %d files: got %q, want %q", c.methods, c.files, got, c.want)
		}
	}
}
