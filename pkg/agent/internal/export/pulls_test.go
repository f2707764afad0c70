package export

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/forge"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/forgetest"
)

const (
	open      = v1alpha1.GitOpsPullRequestOpen
	unchanged = v1alpha1.GitOpsPullRequestUnchanged
	failed    = v1alpha1.GitOpsPullRequestFailed
	theirs    = v1alpha1.GitOpsBranchHasOtherCommits
	day       = 24 * time.Hour
)

func onEachForge(t *testing.T, test func(*bench)) {
	t.Parallel()
	for _, provider := range forgetest.Providers {
		t.Run(string(provider), func(t *testing.T) {
			t.Parallel()
			test(newForgeBench(t, provider))
		})
	}
}

func (b *bench) wantCount(r result, want float64) {
	b.t.Helper()
	var metric dto.Metric
	b.must(b.pulls.total.WithLabelValues(b.Name, "shop", string(r)).Write(&metric))
	if got := metric.GetCounter().GetValue(); got != want {
		b.t.Errorf("%s counts %v, want %v", r, got, want)
	}
}

func TestOneRequestFollowsTheRecommendation(t *testing.T) {
	onEachForge(t, func(b *bench) {
		_, first := b.expect(open, true)
		b.wantOnBranch("200m")
		if r := b.requests(forge.Open)[0]; r.URL != first.URL || first.DriftFingerprint == "" || !slices.Equal(r.Labels, []string{"sizes"}) {
			b.t.Errorf("the status is %+v for %+v", first, r)
		}

		b.suggest(web, 1000, 210)
		b.expect(open, false)
		b.suggest(web, 1000, 300)
		if _, moved := b.expect(open, true); moved.DriftFingerprint == first.DriftFingerprint || !strings.Contains(b.requests(forge.Open)[0].Body, "`300m`") {
			b.t.Errorf("the status or the body did not move: %+v", moved)
		}
		b.wantOnBranch("300m")

		b.editRecord(web, func(s *v1alpha1.AttuneWorkloadStatus) { s.Measurement.State = v1alpha1.MeasurementStale })
		b.expect(v1alpha1.GitOpsWaitingForData, false)
		b.suggest(web, 1000, 950)
		b.expect(v1alpha1.GitOpsNoDrift, true)
		b.requests(forge.Closed)
		if b.expect(v1alpha1.GitOpsNoDrift, false); b.calls.Load() > 0 {
			b.t.Error("the forge is polled with no drift")
		}
		b.wantCount(resultCreated, 1)
		b.wantCount(resultUpdated, 1)
		b.wantCount(resultClosed, 1)

		// Attune's own closing is no refusal, but the cooldown holds, across a restart too.
		b.suggest(web, 1000, 300)
		b.restart()
		b.expect(v1alpha1.GitOpsPullRequestCooldown, false)
		b.advance(day)
		b.expect(open, true)
		b.requests(forge.Open, forge.Closed)
	})
}

func TestWhatPeopleDoIsRespected(t *testing.T) {
	onEachForge(t, func(b *bench) {
		b.expect(open, true)
		b.repository.Close(b.requests(forge.Open)[0].Number)
		b.advance(day)
		b.restart()
		b.suggest(web, 1000, 205)
		b.expect(unchanged, false)

		b.workload("shop", v1alpha1.KindDeployment, "api", 500)
		b.expect(open, true)
		b.wantOnBranch("1")

		b.suggest(web, 1000, 400)
		b.repository.Amend(b.branch(), forgetest.Files{webFile: manifest("Deployment", "web", "777m")})
		b.expect(theirs, false)
		b.repository.Commit(b.branch(), forgetest.Files{"notes.txt": "mine"})
		b.expect(theirs, false)
		b.wantOnBranch("777m")

		// Once their work is merged, the branch is free again.
		b.repository.Merge(b.requests(forge.Open, forge.Closed)[0].Number)
		b.advance(day)
		b.expect(open, true)
		b.wantOnBranch("400m")
		if b.repository.Checkout(b.branch())["notes.txt"] != "mine" {
			b.t.Error("their file is gone")
		}
	})
}

// Each round lets the forge carry out one more write, and then cuts the agent off
// before it hears the answer or stores a status.
func TestACrashAfterAnyWriteGivesNoDuplicate(t *testing.T) {
	onEachForge(t, func(b *bench) {
		for _, cpu := range []v1alpha1.Millicores{200, 400} {
			b.suggest(web, 1000, cpu)
			for allowed := int32(1); ; {
				var policy v1alpha1.AttunePolicy
				b.Get("shop", &policy)
				policy.Status = v1alpha1.AttunePolicyStatus{}
				b.must(b.loop.client.Status().Update(b.t.Context(), &policy))
				b.restart()
				condition, _ := b.pass(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
					if b.writes.Load() < allowed {
						next.ServeHTTP(w, r)
						return
					}
					next.ServeHTTP(httptest.NewRecorder(), r)
					w.WriteHeader(http.StatusBadGateway)
				})
				if condition.Reason == open {
					break
				}
				// Opening, labelling and updating each come first in some round; a push has several calls.
				if requests, _ := b.forge.Requests(b.t.Context(), b.branch(), "main"); !b.pushed(cpu) {
					allowed++
				} else if allowed = 1; len(requests) > 1 || b.writes.Load() == 0 {
					b.t.Fatalf("%d requests, and %+v", len(requests), condition)
				}
				if allowed > 5 {
					b.t.Fatalf("no progress: %+v", condition)
				}
			}
			if r := b.requests(forge.Open)[0]; !strings.Contains(r.Body, "`"+cpu.String()+"`") || len(r.Labels) != 1 || !b.pushed(cpu) {
				b.t.Errorf("after the crashes the request is %+v", r)
			}
		}
	})
}

func (b *bench) pushed(cpu v1alpha1.Millicores) bool {
	_, err := b.forge.Head(b.t.Context(), b.branch())
	return err == nil && b.repository.Checkout(b.branch())[webFile] == manifest("Deployment", "web", cpu.String())
}

func TestAMergedChangeIsNotProposedAgain(t *testing.T) {
	t.Parallel()
	b := newForgeBench(t, v1alpha1.ProviderGitHub)
	b.expect(open, true)

	// An edit elsewhere in the file refreshes the branch.
	commented := "# the shop's front\n" + manifest("Deployment", "web", "1")
	b.repository.Commit("main", forgetest.Files{webFile: commented})
	b.expect(open, true)
	b.repository.Merge(b.requests(forge.Open)[0].Number)
	b.advance(day)
	b.suggest(web, 1000, 210)
	if condition, _ := b.expect(unchanged, false); !strings.Contains(condition.Message, "not applied") {
		t.Error(condition.Message)
	}
	if b.expect(unchanged, false); b.calls.Load() > 3 {
		t.Errorf("a quiet repository costs %d calls", b.calls.Load())
	}

	b.repository.Commit("main", forgetest.Files{webFile: commented})
	if condition, _ := b.expect(unchanged, false); !strings.Contains(condition.Message, "is merged") {
		t.Error(condition.Message)
	}
}

func TestARevertHoldsUntilTheWorkloadHasAnotherMerge(t *testing.T) {
	t.Parallel()
	b := newForgeBench(t, v1alpha1.ProviderGitHub)
	b.expect(open, true)
	b.repository.Merge(b.requests(forge.Open)[0].Number)
	b.repository.Commit("main", forgetest.Files{webFile: manifest("Deployment", "web", "1")})
	b.advance(day)

	b.workload("shop", v1alpha1.KindDeployment, "api", 500)
	b.expect(open, true)
	b.expect(open, false)
	b.wantOnBranch("1")
	b.repository.Merge(b.requests(forge.Open, forge.Merged)[0].Number)
	b.advance(day)
	b.expect(unchanged, false)

	b.suggest(web, 1000, 400)
	b.expect(open, true)
	b.repository.Merge(b.requests(forge.Open, forge.Merged, forge.Merged)[0].Number)
	b.advance(day)
	b.suggest(web, 400, 200)
	b.expect(open, true)
	b.wantOnBranch("200m")
}

func TestARateLimitOutlivesARestart(t *testing.T) {
	t.Parallel()
	b := newForgeBench(t, v1alpha1.ProviderGitLab)
	condition, _ := b.pass(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if condition.Reason != failed || condition.Status != metav1.ConditionFalse {
		t.Fatalf("got %+v", condition)
	}
	b.wantCount(resultFailed, 1)
	b.restart()
	b.advance(50 * time.Minute)
	if b.expect(failed, false); b.calls.Load() > 0 {
		t.Error("the forge was called within its limit")
	}
	b.advance(time.Minute)
	if _, status := b.expect(open, true); status.RetryAfter != nil {
		t.Errorf("got %+v", status)
	}
}

func TestEachFaultIsNamedAndRecovers(t *testing.T) {
	t.Parallel()
	b := newForgeBench(t, v1alpha1.ProviderGitHub)
	good := pullRequest(b.repository, "")
	with := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for _, tc := range []struct{ export, token, reason, message string }{
		{with("name: forge", "name: other"), "", failed, "/other: not found; create it"},
		{with("key: token", "key: other"), "", failed, `it has no key "other"`},
		{good, "token: abc", failed, "the token alone"},
		{good, "wrong", failed, "PR API request failed: HTTP 401"},
		{with("path: apps", "baseBranch: master"), b.repository.Token, failed, "HTTP 404; check repository, baseBranch"},
		{with("path: apps", "path: missing"), "", failed, `"missing" is not a file or directory`},
		{with("path: apps", "path: apps/api.yaml"), "", v1alpha1.GitOpsFilesNotEditable, "Deployment web: no manifest"},
		{with("https:", "http:"), "", v1alpha1.GitOpsEndpointBlocked, "apiUrl is not an allowed HTTPS host"},
		{with("path: apps", "dryRun: true"), "", v1alpha1.GitOpsPullRequestDryRun, "Deployment/web app.cpu-request=200m"},
	} {
		if b.policy("shop", tc.export); tc.token != "" {
			b.Apply(secret(tc.token))
		}
		if condition, _ := b.expect(tc.reason, false); !strings.Contains(condition.Message, tc.message) {
			t.Errorf("got %q, want %q", condition.Message, tc.message)
		}
	}
	if b.calls.Load() > 0 {
		t.Error("a dry run called the forge")
	}
	b.policy("shop", good)
	if _, status := b.expect(open, true); len(status.Skipped) > 0 {
		t.Errorf("still skipped: %+v", status.Skipped)
	}
	b.policy("shop", "{configMap: false}")
	if _, status := b.expect("", false); status.URL != "" {
		t.Errorf("turned off, the status has %+v", status)
	}
}
