package check

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/pkg/doctor/internal/view"
)

type runFunc = func(context.Context, *view.View) (Outcome, error)

func gives(outcome Outcome, err error) runFunc {
	return func(context.Context, *view.View) (Outcome, error) { return outcome, err }
}

// brief runs a list, and puts each outcome in a line.
func brief(t *testing.T, timeout time.Duration, list ...Check) map[ID]string {
	t.Helper()
	all, err := Run(t.Context(), list, &view.View{}, timeout)
	if err != nil {
		t.Fatal(err)
	}
	lines := map[ID]string{}
	for _, ran := range all {
		switch {
		case len(ran.Findings) > 0:
			for _, f := range ran.Findings {
				lines[ran.ID] += map[Severity]string{Warn: "warn ", Fail: "fail "}[f.Severity] + f.Cause + ";"
			}
		case ran.Skipped != "":
			lines[ran.ID] = "skip " + ran.Skipped
		default:
			lines[ran.ID] = "pass " + ran.Fine
		}
	}
	return lines
}

func TestAFailureSkipsOnlyWhatNeedsIt(t *testing.T) {
	fine, broken := gives(Fine("ok"), nil), gives(Found(Finding{Severity: Fail, Cause: "broken"}), nil)
	got := brief(t, time.Minute,
		Check{ID: "broken", Run: broken},
		Check{ID: "child", Run: fine, Needs: []ID{"broken"}},
		Check{ID: "grandchild", Run: fine, Needs: []ID{"child"}},
		Check{ID: "optional", Run: broken, Optional: true},
		Check{ID: "after-warning", Run: fine, Needs: []ID{"optional"}},
		Check{ID: "refused", Run: gives(Fine("ok"), &view.Unavailable{Reason: "you may not look"})},
		Check{ID: "erring", Run: gives(Fine("ok"), errors.New("reset"))},
		Check{ID: "crashing", Run: func(context.Context, *view.View) (Outcome, error) { panic("oops") }},
	)
	want := map[ID]string{
		"broken": "fail broken;", "child": "skip broken failed", "grandchild": "skip broken failed",
		"optional": "warn broken;", "after-warning": "pass ok", "refused": "skip you may not look",
		"erring": "warn could not check: reset;", "crashing": "warn the check crashed: oops;",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChecksRunAtOnce(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meet := func(context.Context, *view.View) (Outcome, error) {
		both.Done()
		both.Wait()
		return Fine("met"), nil
	}
	if got := brief(t, time.Minute, Check{ID: "a", Run: meet}, Check{ID: "b", Run: meet}); got["a"] != "pass met" || got["b"] != "pass met" {
		t.Error(got)
	}
}

func TestACheckThatIgnoresItsDeadlineIsLeftBehind(t *testing.T) {
	hang := func(context.Context, *view.View) (Outcome, error) {
		<-t.Context().Done()
		return Fine("late"), nil
	}
	if got := brief(t, time.Millisecond, Check{ID: "hanging", Run: hang}); !strings.Contains(got["hanging"], "no answer in time") {
		t.Error(got)
	}
}

func TestASymptomYieldsToItsCause(t *testing.T) {
	reports := func(objects ...Object) runFunc {
		var outcome Outcome
		for _, o := range objects {
			outcome.Add(Finding{Object: o, Cause: o.Namespace + "/" + o.Name})
		}
		return gives(outcome, nil)
	}
	policy := func(namespace, name string) Object { return Object{PolicyKind, namespace, name, name} }
	sized := func(name, policy string) Object { return Object{"Deployment", "shop", name, policy} }
	got := brief(t, time.Minute,
		Check{ID: "cause", Run: reports(policy("shop", "a"), sized("b1", "b"), Object{})},
		Check{ID: "symptom", YieldsTo: []ID{"cause"}, Run: reports(
			policy("shop", "a"), sized("a1", "a"), policy("shop", "b"), sized("b1", "b"), sized("b2", "b"), policy("bank", "a"), Object{})},
		Check{ID: "echo", YieldsTo: []ID{"symptom"}, Run: reports(sized("a1", "a"))},
	)
	if want := "warn shop/b2;warn bank/a;warn /;"; got["symptom"] != want {
		t.Errorf("got %s, want %s", got["symptom"], want)
	}
	if want := "pass nothing beyond what symptom found"; got["echo"] != want {
		t.Errorf("got %s, want %s", got["echo"], want)
	}
}

func TestAListThatCouldDeadlockIsRefused(t *testing.T) {
	for name, list := range map[string][]Check{
		"forward": {{ID: "a", Needs: []ID{"b"}}, {ID: "b"}},
		"itself":  {{ID: "a", YieldsTo: []ID{"a"}}},
		"twice":   {{ID: "a"}, {ID: "a"}},
	} {
		if _, err := Run(t.Context(), list, &view.View{}, time.Minute); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
