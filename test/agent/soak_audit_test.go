package agent_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// audit sees every version of one workload's pods, and fails the test when the
// agent breaks a promise. It reads neither the record nor the agent's log.
type audit struct {
	w *world

	mu   sync.Mutex
	pods map[types.UID]*podAccount
	// sizes holds each change's size, and harmful the changes that a pod suffered from.
	sizes   map[int64]v1alpha1.Size
	harmful map[int64]bool
	newest  int64
	// bases are the sizes that the next change may step from.
	bases []v1alpha1.Size
	// latest is the furthest that the agent's clock had come before it was set back.
	latest           time.Time
	resizes, reverts int
	// born counts the pods that the webhook gave a size.
	born int
}

// podAccount is what has happened to one pod.
type podAccount struct {
	seen *workload.Pod
	// change is that of its last resize, or 0 once that was taken back.
	change int64
	// from and restarts are as they were before that resize.
	from     v1alpha1.Size
	restarts int32
	// opened is set if that was the change itself, and not a catch-up.
	opened bool
	// unproven lasts until the resize has been observed, from since, or taken back.
	unproven bool
	since    time.Time
	harmed   bool
	story    []string
}

func startAudit(w *world, app string) *audit {
	a := &audit{w: w, pods: map[types.UID]*podAccount{}, sizes: map[int64]v1alpha1.Size{}, harmful: map[int64]bool{}}
	var none corev1.PodList
	w.must(w.Sandbox.Client.List(w.t.Context(), &none, client.InNamespace(w.Name)))
	source := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		return w.Sandbox.Client.Watch(ctx, &corev1.PodList{}, &client.ListOptions{Namespace: w.Name, Raw: &options}, client.MatchingLabels{"app": app})
	}}
	watcher, err := watchtools.NewRetryWatcherWithContext(w.t.Context(), none.ResourceVersion, source)
	w.must(err)
	var reading sync.WaitGroup
	w.t.Cleanup(reading.Wait)
	reading.Go(func() {
		for event := range watcher.ResultChan() {
			a.see(event)
		}
	})
	return a
}

func (a *audit) see(event watch.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	raw, isPod := event.Object.(*corev1.Pod)
	switch {
	case !isPod:
		a.w.t.Errorf("the audit lost its watch: %v", event.Object)
		return
	case event.Type == watch.Deleted || raw.DeletionTimestamp != nil:
		delete(a.pods, raw.UID)
		return
	}
	pod, account := workload.NewPod(raw), a.pods[raw.UID]
	if account == nil {
		a.pods[pod.UID], a.bases = a.open(pod), append(a.bases, pod.SpecResources["app"])
		return
	}
	account.tell(pod)
	err := a.checkObservation(account, pod)
	if pod.SpecResources["app"] != account.seen.SpecResources["app"] {
		err = errors.Join(err, a.checkResize(account, pod))
	}
	if account.seen = pod; account.unproven && account.suffers() {
		account.harmed = true
		a.harmful[account.change] = a.harmful[account.change] || account.opened
	}
	if err != nil {
		a.w.t.Errorf("pod %s: %v\n%s", pod.Name, err, strings.Join(account.story, "\n"))
	}
}

// open starts a pod's account. A size from the webhook must be observed, as one from a resize is.
func (a *audit) open(pod *workload.Pod) *podAccount {
	account, t := &podAccount{seen: pod}, pod.Trial
	if trial.ReadInitialSize(pod.Annotations) == nil {
		return account
	}
	if a.born++; !t.Active() || t.To["app"] != pod.SpecResources["app"] || pod.Labels[v1alpha1.LabelTracked] != "true" {
		a.w.t.Errorf("pod %s: unobserved size: it was created at %v without being tracked", pod.Name, pod.SpecResources["app"])
		return account
	}
	// As for a catch-up, a rise that other pods have proved needs no second proof.
	account.change, account.from, account.unproven = t.Change, t.From["app"], higher(t.From["app"], t.To["app"]) != t.To["app"]
	account.tell(pod)
	return account
}

// checkObservation lets a resize end only after a whole period without harm.
func (a *audit) checkObservation(account *podAccount, pod *workload.Pod) error {
	t := pod.Trial
	switch {
	case !account.unproven:
		return nil
	case t.Active() && t.Change == account.change && pod.Labels[v1alpha1.LabelTracked] == "true":
		if t.Phase == trial.Observing && maps.Equal(pod.StatusResources, t.To) {
			account.since = t.Since
		}
		return nil
	}
	account.unproven = false
	switch end := account.since.Add(soakPeriod); {
	case account.harmed:
		return errors.New("lost revert: its observation ended although it was harmed")
	case account.since.IsZero() || end.After(a.latest) && end.After(a.w.clock.Now()):
		return errors.New("unobserved resize: its observation ended before a whole period")
	}
	a.bases = append(a.bases, pod.SpecResources["app"])
	return nil
}

func (a *audit) checkResize(account *podAccount, pod *workload.Pod) error {
	t, was, to := pod.Trial, account.seen, pod.SpecResources["app"]
	if !t.Active() || t.To["app"] != to || pod.Labels[v1alpha1.LabelTracked] != "true" {
		return errors.New("unobserved resize: it was resized without being tracked")
	}
	if t.Phase == trial.Reverting || t.Phase == trial.Withdrawing {
		a.reverts++
		allowed := account.waysBack(t)
		account.change, account.unproven, account.harmed, account.from = 0, false, false, to
		if !slices.Contains(allowed, to) {
			return fmt.Errorf("lost revert: it went to none of %v", allowed)
		}
		return nil
	}
	var err error
	switch {
	case a.owesRevert(account):
		err = fmt.Errorf("lost revert: it moves on from change %d, which did harm", account.change)
	case account.change == t.Change || account.unproven:
		err = errors.New("doubled step: it was resized twice with no observation between")
	default:
		err = a.checkStep(t.Change, to)
	}
	a.resizes++
	*account = podAccount{
		seen: was, story: account.story, change: t.Change, from: was.SpecResources["app"], restarts: was.Restarts("app"),
		opened: t.Cause == v1alpha1.CauseRecommendation,
	}
	// A rise that other pods have proved needs no second proof.
	account.unproven = account.opened || higher(account.from, to) != to
	if !was.Running("app") {
		account.restarts++
	}
	return err
}

// waysBack returns the sizes that a revert may give a pod: the one from before its trial,
// with the original memory if the workload has been killed below that.
func (p *podAccount) waysBack(t *trial.Trial) []v1alpha1.Size {
	has, original := p.seen.SpecResources["app"], v1alpha1.Size{MemoryRequest: soakMemory}
	switch {
	// A change whose resize never reached the pod has nothing else to take back.
	case t.Cause == v1alpha1.CauseHarm, t.Change != p.change && !p.unproven:
		return []v1alpha1.Size{higher(has, original)}
	case p.killed() && has.MemoryRequest < soakMemory:
		return []v1alpha1.Size{higher(p.from, original)}
	case p.opened || p.change == 0:
		return []v1alpha1.Size{p.from, higher(p.from, original)}
	default:
		kept := higher(p.from, has)
		return []v1alpha1.Size{p.from, higher(p.from, original), kept, higher(kept, original)}
	}
}

func higher(a, b v1alpha1.Size) v1alpha1.Size {
	return v1alpha1.Size{CPURequest: max(a.CPURequest, b.CPURequest), MemoryRequest: max(a.MemoryRequest, b.MemoryRequest)}
}

// checkStep wants one size for each change, within the cap of a size that pods
// have had or proved since the change before.
func (a *audit) checkStep(change int64, to v1alpha1.Size) error {
	// A later kill puts the memory back, and leaves the change's CPU to new pods.
	if first, known := a.sizes[change]; known && to != first && to != higher(first, v1alpha1.Size{MemoryRequest: soakMemory}) {
		return fmt.Errorf("doubled step: change %d gave other pods %v", change, first)
	} else if known {
		return nil
	}
	bases := a.bases
	a.sizes[change], a.newest, a.bases = to, max(a.newest, change), nil
	for _, account := range a.pods {
		a.bases = append(a.bases, account.seen.SpecResources["app"])
	}
	for _, r := range size.Resources {
		if !slices.ContainsFunc(slices.Concat(bases, a.bases), func(base v1alpha1.Size) bool {
			from, request := base.Request(r), to.Request(r)
			return max(request-from, from-request) <= from*soakStep/100+size.Unit(r)
		}) {
			return fmt.Errorf("doubled step: its %s is more than %d%% from each of %v", r, soakStep, bases)
		}
	}
	return nil
}

// owesRevert is true of a harmed pod, and of all that got the same change.
func (a *audit) owesRevert(account *podAccount) bool {
	return account.harmed || account.opened && a.harmful[account.change]
}

// suffers reports two restarts since the resize, or an OOM kill with less memory.
func (p *podAccount) suffers() bool {
	if p.killed() {
		return p.seen.SpecResources["app"].MemoryRequest < p.from.MemoryRequest
	}
	return p.seen.Restarts("app") >= p.restarts+2
}

// killed reports an OOM kill since the resize.
func (p *podAccount) killed() bool {
	kill, killed := p.seen.LastOOMKill("app")
	return killed && kill.Run >= p.restarts
}

// tell keeps the pod's last versions, for the message of a failure.
func (p *podAccount) tell(pod *workload.Pod) {
	line := fmt.Sprintf("  asks %v, has %v, %d restarts", pod.SpecResources["app"], pod.StatusResources["app"], pod.Restarts("app"))
	if t := pod.Trial; t != nil {
		line += fmt.Sprintf(": change %d (%s) is %s since %s", t.Change, t.Cause, t.Phase, t.Since.Format(time.TimeOnly))
	}
	p.story = slices.Compact(append(p.story[max(0, len(p.story)-12):], line))
}

// debts lists the pods that still await an observation or a revert.
func (a *audit) debts() (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, account := range a.pods {
		if account.unproven || a.owesRevert(account) {
			err = errors.Join(err, fmt.Errorf("pod %s is owed an observation or a revert:\n%s", account.seen.Name, strings.Join(account.story, "\n")))
		}
	}
	return err
}

func (a *audit) awaitsKubelet() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(a.pods)), func(p *podAccount) bool { return !maps.Equal(p.seen.SpecResources, p.seen.StatusResources) })
}

// noteClock must come before the clock is set back.
func (a *audit) noteClock() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now := a.w.clock.Now(); now.After(a.latest) {
		a.latest = now
	}
}

func (a *audit) newestChange() (number int64, to v1alpha1.Size) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.newest, a.sizes[a.newest]
}

func (a *audit) totals() (resizes, reverts int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.resizes, a.reverts
}

func (a *audit) sizedAtCreation() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.born
}
