package architecture_test

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// exports finds the compiled form of every package that the programs use.
var exports = sync.OnceValues(func() (map[string]string, error) {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./internal/...", "./pkg/...") //nolint:noctx // shared by tests
	list.Dir, list.Stderr = "../..", os.Stderr
	out, err := list.Output()
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[name] = file
	}
	return files, err
})

// guard finds writes to guarded fields. It goes by types, so a namesake does not count.
type guard struct {
	fset     *token.FileSet
	importer types.Importer
	// owners is keyed by Type.Field.
	owners map[string][]string
	// fields holds the same keys, by package path, field name and position in the source.
	fields map[string]string
}

func newGuard(t *testing.T, stateOwners map[string][]string) (g *guard, problems []string) {
	t.Helper()
	files, err := exports()
	if err != nil {
		t.Fatal(err)
	}
	g = &guard{fset: token.NewFileSet(), owners: map[string][]string{"Trial.Phase": {"trial"}}, fields: map[string]string{}}
	g.importer = importer.ForCompiler(g.fset, "gc", func(name string) (io.ReadCloser, error) { return os.Open(files[name]) })
	fieldsOf := func(dir, name string) []*types.Var {
		pkg, err := g.importer.Import(module + dir)
		if err != nil {
			t.Fatal(err)
		}
		declared, _ := pkg.Scope().Lookup(name).Type().Underlying().(*types.Struct)
		return slices.Collect(declared.Fields())
	}
	for _, field := range fieldsOf("internal/trial", "Trial") {
		if field.Name() == "Phase" {
			g.fields[g.identity(field)] = "Trial.Phase"
		}
	}
	for _, field := range fieldsOf("pkg/api/v1alpha1", "State") {
		name := "State." + field.Name()
		if g.fields[g.identity(field)], g.owners[name] = name, stateOwners[field.Name()]; len(g.owners[name]) == 0 {
			problems = append(problems, name+" has no owner in test/architecture/owners_test.go")
		}
	}
	for name := range stateOwners {
		if _, exists := g.owners["State."+name]; !exists {
			problems = append(problems, "State has no field "+name)
		}
	}
	return g, problems
}

// identity is the same for a field that was imported and one that was read from source.
func (g *guard) identity(field types.Object) string {
	at := g.fset.Position(field.Pos())
	return fmt.Sprint(field.Pkg().Path(), " ", field.Name(), " ", path.Base(at.Filename), " ", at.Line)
}

// mutators change their first argument.
var mutators = []string{"delete", "clear", "copy", "sparse.Set", "maps.Copy", "maps.DeleteFunc", "slices.Sort", "slices.SortFunc", "slices.SortStableFunc", "slices.Reverse"}

// written returns what a node assigns to, changes in place or takes the address of.
// With inside set, it is what the expression refers to that changes.
func written(node ast.Node) (targets []ast.Expr, inside bool) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return n.Lhs, false
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}, false
	case *ast.KeyValueExpr:
		if key, named := n.Key.(*ast.Ident); named {
			return []ast.Expr{key}, false
		}
	case *ast.UnaryExpr:
		if _, field := n.X.(*ast.SelectorExpr); field && n.Op == token.AND {
			return []ast.Expr{n.X}, false
		}
	case *ast.CallExpr:
		if slices.Contains(mutators, types.ExprString(n.Fun)) {
			return n.Args[:1], true
		}
	}
	return nil, false
}

// scan is the search of one package.
type scan struct {
	*guard

	info types.Info
	// aliases holds the variables that share memory with a guarded field.
	aliases map[types.Object]string
}

// reaches returns the guarded field that an expression is, or is a part of.
func (s *scan) reaches(e ast.Expr, inside bool) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		object := s.info.ObjectOf(e)
		if v, variable := object.(*types.Var); variable && v.IsField() {
			return s.fields[s.identity(v)]
		} else if inside {
			return s.aliases[object]
		}
	case *ast.SelectorExpr:
		if field := s.reaches(e.Sel, false); field != "" {
			return field
		}
		return s.reaches(e.X, true)
	case *ast.IndexExpr:
		return s.reaches(e.X, true)
	case *ast.StarExpr:
		return s.reaches(e.X, true)
	case *ast.UnaryExpr:
		return s.reaches(e.X, true)
	}
	return ""
}

func (s *scan) noteAliases(assignment *ast.AssignStmt) {
	for i, value := range assignment.Rhs {
		name, named := assignment.Lhs[i].(*ast.Ident)
		valueType := s.info.TypeOf(value)
		if !named || valueType == nil {
			continue
		}
		switch valueType.Underlying().(type) {
		case *types.Pointer, *types.Map, *types.Slice:
			if field := s.reaches(value, true); field != "" {
				s.aliases[s.info.ObjectOf(name)] = field
			}
		}
	}
}

func (g *guard) trespasses(t *testing.T, dir string, sources map[string][]byte) (found []string) {
	t.Helper()
	var files []*ast.File
	for name, source := range sources {
		file, err := parser.ParseFile(g.fset, name, source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	s := scan{guard: g, aliases: map[types.Object]string{}, info: types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{},
	}}
	if _, err := (&types.Config{Importer: g.importer}).Check(module+dir, g.fset, files, &s.info); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if strings.Contains(g.fset.Position(file.Pos()).Filename, "zz_generated") {
			continue
		}
		for node := range ast.Preorder(file) {
			targets, inside := written(node)
			for _, target := range targets {
				if field := s.reaches(target, inside); field != "" && !slices.Contains(g.owners[field], strings.TrimPrefix(dir, "internal/")) {
					found = append(found, fmt.Sprintf("%s writes %s, which belongs to %v", g.fset.Position(target.Pos()), field, g.owners[field]))
				}
			}
			if assignment, ok := node.(*ast.AssignStmt); ok {
				s.noteAliases(assignment)
			}
		}
	}
	return found
}

func TestAPhaseAndEachFieldOfStateAreWrittenOnlyByTheirOwners(t *testing.T) {
	g, problems := newGuard(t, owners)
	packages := map[string]map[string][]byte{}
	eachSource(t, func(name string, source []byte) {
		dir := path.Dir(name)
		if built, err := build.Default.MatchFile("../../"+dir, path.Base(name)); err != nil {
			t.Fatal(err)
		} else if !built || !underAny(dir, []string{"internal", "pkg"}) {
			return
		}
		if packages[dir] == nil {
			packages[dir] = map[string][]byte{}
		}
		packages[dir][name] = source
	})
	for dir, sources := range packages {
		problems = append(problems, g.trespasses(t, dir, sources)...)
	}
	for _, problem := range problems {
		t.Error(problem)
	}
}

func TestEachKindOfForeignWriteIsCaught(t *testing.T) {
	const head = `package x
		import ("attune.io/attune/internal/plan"; "attune.io/attune/internal/trial"; "attune.io/attune/pkg/api/v1alpha1")
		var _, _ = trial.Passed, v1alpha1.State{}
		func f(d *plan.Draft, pod *plan.Pod) { `
	g, _ := newGuard(t, owners)
	for _, c := range []struct{ dir, body, want string }{
		{"internal/gate", `pod.Edit().Phase = trial.Passed`, "Trial.Phase"},
		{"internal/change", `pod.Trial = &trial.Trial{Phase: trial.Passed}`, "Trial.Phase"},
		{"internal/gate", `phase := &pod.Trial.Phase; _ = phase`, "Trial.Phase"},
		{"internal/gate", `pod.Status.Phase = "Running"; pod.Edit().Nudges++`, ""},
		{"internal/gate", `d.Receipt, d.State.Open = nil, nil`, "State.Open"},
		{"internal/gate", `d.State.Open.Applied++`, "State.Open"},
		{"internal/gate", `if open := d.State.Open; open != nil { canary := open.Canary; canary.Promoted = true }`, "State.Open"},
		{"internal/gate", `open := d.State.Open; open = nil; _ = open`, ""},
		{"internal/gate", `open := *d.State.Open; open.ID = 1`, ""},
		{"internal/gate", `delete(d.State.Accepted.Sizes, "app")`, "State.Accepted"},
		{"internal/gate", `*d.State.Revert = v1alpha1.Revert{}`, "State.Revert"},
		{"pkg/explain", `*d.State = v1alpha1.State{LastChangeAt: nil}`, "State.LastChangeAt"},
		{"internal/change", `d.State.Open, d.State.LastChangeAt = nil, nil`, ""},
		{"internal/change", `floor := &d.State.OOMBumps[0]; floor.Count++`, "State.OOMBumps"},
		{"internal/decide/oom", `d.State.OOMBumps[0].Count++`, ""},
	} {
		got := strings.Join(g.trespasses(t, c.dir, map[string][]byte{"x.go": []byte(head + c.body + "}")}), "; ")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s with %s: got %q, want %q", c.dir, c.body, got, c.want)
		}
	}
}

func TestAFieldWithNoOwnerIsCaught(t *testing.T) {
	edited := maps.Clone(owners)
	delete(edited, "Seen")
	edited["Gone"] = []string{"change"}
	_, problems := newGuard(t, edited)
	if got := strings.Join(problems, "; "); !strings.Contains(got, "State.Seen has no owner") || !strings.Contains(got, "no field Gone") {
		t.Errorf("got %q", got)
	}
}
