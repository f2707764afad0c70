package brake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/agent/internal/brake"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (f *fleet) lower(namespace string, count int) {
	for i := range count {
		f.edit(fmt.Sprint(namespace, "/", i), func(b *v1alpha1.Brake) { b.Lowered = true })
	}
}

// harm puts workloads back at their original size.
func (f *fleet) harm(namespace string, workloads ...int) {
	for _, i := range workloads {
		name := fmt.Sprint(namespace, "/", i)
		f.edit(name, func(b *v1alpha1.Brake) { b.Lowered, b.HarmedAt = false, f.now() })
		f.run(name)
	}
}

func (f *fleet) resume(namespace string) {
	f.edit(namespace+"/0", func(b *v1alpha1.Brake) { b.ResumedAt = f.now() })
	f.run()
	f.clock.Step(time.Second)
}

// wantStopped wants the stop in every record of some namespaces, and in no other.
func (f *fleet) wantStopped(t *testing.T, namespaces ...string) {
	t.Helper()
	for name, record := range f.records {
		namespace, _, _ := strings.Cut(name, "/")
		if stop := record.Status.State.Brake.Stop; stop.End().IsZero() == slices.Contains(namespaces, namespace) {
			t.Fatalf("%s has the stop %+v, want one in %v", name, stop, namespaces)
		}
	}
}

func TestWhenANamespaceIsStopped(t *testing.T) {
	cases := []struct {
		name    string
		lowered int
		harmed  []int
		apart   time.Duration
		stopped []string
	}{
		{"two of two", 2, []int{0, 1}, 0, nil},
		{"three of three", 3, []int{0, 1, 2}, 0, []string{"shop"}},
		{"one, three times", 3, []int{0, 0, 0}, time.Minute, nil},
		{"three of 30", 30, []int{0, 1, 2}, 0, []string{"shop"}},
		{"three of 31", 31, []int{0, 1, 2}, 0, nil},
		{"four of 40", 40, []int{0, 1, 2, 3}, 0, []string{"shop"}},
		{"in an hour", 5, []int{0, 1, 2}, 30 * time.Minute, []string{"shop"}},
		{"in more than an hour", 5, []int{0, 1, 2, 3, 4}, 31 * time.Minute, nil},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := newFleet(brake.Options{})
			f.lower("shop", c.lowered)
			f.lower("bank", 3)
			// These are not lowered, and so do not count.
			for i := range 50 {
				f.need(fmt.Sprint("shop/whole-", i), "")
			}
			for _, i := range c.harmed {
				f.clock.Step(c.apart)
				f.harm("shop", i)
			}
			f.wantStopped(t, c.stopped...)
			f.restart()
			f.run()
			f.wantStopped(t, c.stopped...)
		})
	}
}

func TestAStopLastsADayThroughRestartsAndFurtherHarm(t *testing.T) {
	f := newFleet(brake.Options{})
	f.lower("shop", 5)
	f.harm("shop", 0, 1, 2)
	f.clock.Step(2 * time.Hour)
	f.harm("shop", 0, 3, 4)
	f.clock.Step(22*time.Hour - time.Second)
	f.remove("shop/1")
	f.restart()
	f.run()
	f.wantStopped(t, "shop")
	f.clock.Step(time.Second)
	f.run("shop/0", "shop/2", "shop/3", "shop/4")
	f.wantStopped(t)
}

func TestAResumeForgivesOnlyEarlierHarm(t *testing.T) {
	f := newFleet(brake.Options{})
	f.lower("shop", 6)
	f.harm("shop", 0, 1, 2)
	f.resume("shop")
	f.wantStopped(t)
	f.restart()
	f.harm("shop", 3, 4)
	f.wantStopped(t)
	f.harm("shop", 5)
	f.wantStopped(t, "shop")
}

func TestThreeStoppedNamespacesStopEveryShard(t *testing.T) {
	first, second := newFleet(brake.Options{}), newFleet(brake.Options{})
	first.others, second.others, second.clock = []*fleet{second}, []*fleet{first}, first.clock
	for _, namespace := range []string{"a", "b", "quiet"} {
		first.lower(namespace, 3)
	}
	second.lower("c", 3)
	second.lower("calm", 3)
	first.harm("a", 0, 1, 2)
	first.harm("b", 0, 1, 2)
	second.run()
	first.wantStopped(t, "a", "b")
	second.wantStopped(t)

	first.clock.Step(5 * time.Hour)
	second.harm("c", 0, 1, 2)
	first.run()
	first.wantStopped(t, "a", "b", "quiet")
	second.wantStopped(t, "c", "calm")
	if end := first.records["quiet/0"].Status.State.Brake.Stop.End(); !end.Equal(first.clock.Now().Add(24 * time.Hour)) {
		t.Errorf("it ends at %s", end)
	}

	// One team's resume is for its own namespace.
	first.resume("a")
	first.restart()
	first.run()
	second.run()
	first.wantStopped(t, "b", "quiet")
	second.wantStopped(t, "c", "calm")

	first.resume("b")
	first.resume("quiet")
	second.resume("c")
	second.resume("calm")
	first.need("new/0", "")
	first.wantStopped(t)
	second.wantStopped(t)
}
