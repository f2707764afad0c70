package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
)

// book returns the namespace's newest ledger, from both copies.
func (w *world) book() *ledger.Book {
	w.t.Helper()
	read, err := gather.ReadLedger(w.t.Context(), w.Sandbox.Client, w.Name)
	w.must(errors.Join(err, read.Unarchived))
	newest := &ledger.Book{}
	for _, book := range read.Books {
		if book.ObservedAt().After(newest.ObservedAt()) {
			newest = book
		}
	}
	return newest
}

// storedRate returns the millicores and bytes that the ledger takes to be freed now, less those added.
func (w *world) storedRate() (net [2]int64) {
	for _, page := range w.book().Pages {
		for _, e := range page.Entries {
			net[0] += int64(e.Rate.Freed.CPU - e.Rate.Added.CPU)
			net[1] += int64(e.Rate.Freed.Memory - e.Rate.Added.Memory)
		}
	}
	return net
}

// passUntil lets the agent's time go by in steps.
func (w *world) passUntil(step time.Duration, what string, check func() error) {
	w.t.Helper()
	w.Eventually(what, func() error {
		err := check()
		if err != nil {
			w.advance(step)
		}
		return err
	})
}

// realized asks the plugin, which runs on the real clock.
func (w *world) realized(args ...string) (report explain.Savings) {
	w.t.Helper()
	result := w.Sandbox.Plugin(w.t, append([]string{"savings", "--since=40d", "-o", "json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		w.t.Fatalf("exit %d: %s", result.ExitCode, result.Stderr)
	}
	return report
}

// lowerACore has the agent take a core from one pod, an hour ago, and store that.
func (w *world) lowerACore() {
	w.t.Helper()
	w.clock.SetTime(time.Now().Add(-time.Hour))
	d := web(1)
	// The deletion of a namespace looks again only after half of this.
	d.Edit = func(d *appsv1.Deployment) { d.Spec.Template.Spec.TerminationGracePeriodSeconds = new(int64(1)) }
	w.Deploy(d)
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 48h}")
	w.start()
	w.awaitSize("web", "1", "1Gi")
	w.passUntil(10*time.Second, "the rate is stored", func() error { return want(w.storedRate(), [2]int64{1000, 0}) })
	w.Eventually("the namespace has its copy", func() error { return w.Sandbox.Client.Get(w.t.Context(), w.Key("ledger-0"), &v1alpha1.AttuneLedger{}) })
}

func (w *world) ledgerWrites() (count int) {
	requests, err := w.Sandbox.Requests(w.identity.UserName)
	w.must(err)
	for _, r := range requests {
		if strings.HasPrefix(r.Resource, "attuneledger") && r.Verb != "list" {
			count++
		}
	}
	return count
}

func TestAQuietLedgerCostsAWriteAnHourAndARestartNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ownUser(everything)
	w.lowerACore()
	w.stop()
	w.start()
	w.Eventually("a pass has ended", func() error { return w.atLeast(1, "attune_reconcile_duration_seconds", "controller=apply") })

	const hours = 7
	for range hours {
		last := w.book().ObservedAt()
		w.advance(55 * time.Minute)
		w.passUntil(time.Minute, "the heartbeat is stored", func() error { return want(w.book().ObservedAt().After(last), true) })
		if apart := w.book().ObservedAt().Sub(last); apart < time.Hour {
			t.Errorf("two writes are %s apart", apart)
		}
	}
	w.must(w.atLeast(hours*3500, "attune_realized_cpu_core_seconds_total", "direction=freed"))
	w.awaitMetric(0, "attune_realized_dollars_total", "direction=added")
	w.stop()
	// A write can be read before it is in the audit log.
	w.Eventually("the audit log shows the two copies, and a write an hour", func() error { return want(w.ledgerWrites(), 2+hours) })
	if gaps := w.book().Pages[0].Gaps; len(gaps) > 0 {
		t.Errorf("a restart left the gaps %v", gaps)
	}
}

func TestARefusedLedgerIsCountedAndMadeGoodLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.lowerACore()
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource == "attuneledgers" {
			return nil, errInjected
		}
		return send()
	})
	w.must(w.Sandbox.Client.DeleteAllOf(t.Context(), &v1alpha1.AttuneLedger{}, client.InNamespace(w.Name)))
	w.passUntil(10*time.Minute, "the failure is counted", func() error { return w.atLeast(1, "attune_reconcile_errors_total", "error_type=ledger") })
	w.api.inject(nil)
	var mended v1alpha1.AttuneLedger
	w.passUntil(time.Minute, "the copy is back", func() error { return w.Sandbox.Client.Get(t.Context(), w.Key("ledger-0"), &mended) })
	w.must(want(mended.Spec.Entries[0].Start.Time.Before(time.Now().Add(-30*time.Minute)), true))
}

func TestATeamReadsOnlyItsOwnLedgerAndAnAdministratorThatOfADeletedNamespace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.kubectl("label", "namespace", w.Name, "team="+w.Name)
	w.lowerACore()
	team, err := w.Sandbox.User(w.Name + "-team")
	w.must(err)
	admit := func() {
		w.kubectl("create", "rolebinding", "team", "-n", w.Name, "--clusterrole=attune-view", "--user="+team.UserName)
		w.Eventually("the team may read its ledger", func() error {
			return want(w.Sandbox.Kubectl(t, "get", "attuneledgers", "-n", w.Name, "--kubeconfig="+team.Kubeconfig).ExitCode, 0)
		})
	}
	coreHours := func(args ...string) float64 {
		for _, group := range w.realized(append(args, "--by=label:team")...).Groups {
			if group.Name == w.Name {
				return group.Realized.CPUCoreHours
			}
		}
		return 0
	}
	admit()
	if got := coreHours("-n", w.Name, "--kubeconfig="+team.Kubeconfig); got < 0.5 || got > 1.1 {
		t.Errorf("the team sees %v core-hours, want about 1", got)
	}
	for _, args := range [][]string{{"attuneledgerarchives"}, {"attuneledgers", "-A"}} {
		if result := w.Sandbox.Kubectl(t, append([]string{"get", "--kubeconfig=" + team.Kubeconfig}, args...)...); !strings.Contains(result.Stderr, "Forbidden") {
			t.Errorf("the team reads %v: %s", args, result.Stdout)
		}
	}

	// While the agent is down, the namespace goes and another team gets its name.
	w.stop()
	w.must(w.Sandbox.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Name}}))
	w.awaitGone(w.Name, &corev1.Namespace{})
	w.must(w.Sandbox.CreateNamespace(t.Context(), w.Name))
	stopped := w.book().ObservedAt()
	w.clock.SetTime(stopped.Add(30 * time.Minute))
	w.start()
	w.passUntil(time.Second, "the archive is closed", func() error { return want(ledger.Closed(w.book().Pages[0]), true) })
	w.stop()

	entry := w.book().Pages[0].Entries[0]
	if got, want := coreHours("-A"), entry.Since.Sub(entry.Start.Time).Hours(); got < 0.25 || fmt.Sprintf("%.3f", got) != fmt.Sprintf("%.3f", want) {
		t.Errorf("an administrator sees %v core-hours, want %v, and half of the outage among them", got, want)
	}
	admit()
	if report := w.realized("-n", w.Name, "--kubeconfig="+team.Kubeconfig); len(report.Groups) > 0 {
		t.Errorf("the new team sees %+v", report.Groups)
	}
}

func TestALedgerFollowsItsNamespaceToAnotherShardAndOutlivesIt(t *testing.T) {
	t.Parallel()
	// An election deletes the Leases of other shard counts.
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	w.lowerACore()
	w.stop()
	before, own := w.book(), agentinfo.ShardOf(w.Name, 2).Index
	w.start("--leader-elect", "--shards=2", fmt.Sprint("--shard=", 1-own))
	w.awaitMetric(1, "attune_leader")
	stopOther := w.stop
	defer stopOther()
	w.start("--leader-elect", "--shards=2", fmt.Sprint("--shard=", own))
	w.Eventually("a pass has ended", func() error { return w.atLeast(1, "attune_reconcile_duration_seconds", "controller=apply") })
	w.advance(2 * time.Hour)
	w.passUntil(time.Minute, "the heartbeat is stored", func() error { return want(w.book().ObservedAt().After(before.ObservedAt()), true) })
	w.must(want(w.book().Pages[0].Revision, before.Pages[0].Revision))

	deleted := w.clock.Now()
	w.must(w.Sandbox.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Name}}))
	w.awaitGone(w.Name, &corev1.Namespace{})
	w.passUntil(time.Hour, "the archive is closed", func() error { return want(ledger.Closed(w.book().Pages[0]), true) })
	var total ledger.Amounts
	for line := range ledger.NewQuery(time.Time{}, w.clock.Now()).Lines(w.book(), ledger.All) {
		total.Add(line.Total)
	}
	if least := deleted.Sub(before.Pages[0].Entries[0].Start.Time).Hours(); total.Freed.CoreHours < least-0.001 || total.Freed.CoreHours > least+0.1 {
		t.Errorf("the archive has %v core-hours, want %v", total.Freed.CoreHours, least)
	}
}
