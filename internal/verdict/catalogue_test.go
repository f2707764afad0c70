package verdict

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
)

// declaredReasons finds the Reason constants in a file.
func declaredReasons(t *testing.T, path string) (reasons []v1alpha1.Reason) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || spec.Type == nil {
			continue
		}
		if name := types.ExprString(spec.Type); name != "v1alpha1.Reason" && file.Name.Name+"."+name != "v1alpha1.Reason" {
			continue
		}
		for _, value := range spec.Values {
			if reason, err := strconv.Unquote(types.ExprString(value)); err == nil {
				reasons = append(reasons, v1alpha1.Reason(reason))
			}
		}
	}
	return reasons
}

// The plugin is left out: its own reasons label notes, and are never verdicts.
func TestEveryReasonHasAnEntry(t *testing.T) {
	found := 0
	for _, root := range []string{"..", "../../pkg/api", "../../pkg/agent", "../../pkg/doctor"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			for _, reason := range declaredReasons(t, path) {
				found++
				if _, listed := catalogue[reason]; !listed {
					t.Errorf("%s declares %s, which has no entry in catalogue.go", path, reason)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found < 100 {
		t.Errorf("found only %d reasons; have they moved?", found)
	}
}

func TestEntriesAreConsistent(t *testing.T) {
	type place struct {
		rule ConditionRule
		rank int
	}
	taken := map[place]v1alpha1.Reason{}
	for reason, entry := range catalogue {
		if _, listed := catalogue[entry.EventReason]; entry.EventReason != "" && !listed {
			t.Errorf("%s is published as %s, which has no entry", reason, entry.EventReason)
		}
		ranked := entry.Condition == LeadsResizeBlocked || entry.Condition == InTemplatePersistence
		if ranked != (entry.Rank > 0) {
			t.Errorf("%s has rank %d under condition rule %d", reason, entry.Rank, entry.Condition)
		}
		if other, found := taken[place{entry.Condition, entry.Rank}]; ranked && found {
			t.Errorf("%s and %s have the same rank", reason, other)
		}
		taken[place{entry.Condition, entry.Rank}] = reason
	}
}

func TestADeclaredReasonIsInTheCatalogue(t *testing.T) {
	reason := declare("Example", Entry{Queues: true})
	defer delete(catalogue, reason)
	if !Wait(reason, "m").AllowsInTurn() || Wait("FromAnotherVersion", "m").AllowsInTurn() {
		t.Error("only the declared reason should queue")
	}
}
