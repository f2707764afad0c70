package usage_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
)

// controlledBy names an object, with its generateName before a "+", and its owner as GROUP/NAME.
func controlledBy(owner, name string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Name: strings.ReplaceAll(name, "+", "")}
	if prefix, _, generated := strings.Cut(name, "+"); generated {
		meta.GenerateName = prefix
	}
	if group, ownerName, owned := strings.Cut(owner, "/"); owned {
		meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: group + "/v1", Kind: "Cluster", Name: ownerName, Controller: new(true)}}
	}
	return meta
}

func TestPastPodsAreFoundByNameOnlyWhereNoNeighbourFits(t *testing.T) {
	t.Parallel()
	pod := func(owner, name string) *corev1.Pod { return &corev1.Pod{ObjectMeta: controlledBy(owner, name)} }
	set, _ := workload.From(&appsv1.StatefulSet{ObjectMeta: controlledBy("", "db")})
	long := strings.Repeat("a", 60)
	for name, c := range map[string]struct {
		member     workload.Object
		around     usage.Surroundings
		takes, not string
		noOwner    bool
	}{
		"ordinals": {
			member: pod("a.io/orders-db", "orders-db-1"), around: usage.Surroundings{Pods: []*corev1.Pod{pod("a.io/orders-db-backup", "orders-db-backup-1")}},
			takes: "orders-db-1 orders-db-12", not: "orders-db-backup-1 orders-db-backup orders-db-1-initdb-x7k2p orders-db-x7k2p orders-db-2-1",
		},
		"generated names":         {member: pod("a.io/web", "web-+x7k2p"), takes: "web-x7k2p web-b2b2b", not: "web-1 web-cache web-db-x7k2p"},
		"a name that any may use": {member: pod("a.io/ci", "runner-+x7k2p"), takes: "runner-x7k2p", not: "runner-b2b2b"},
		"a part of a word":        {member: pod("a.io/run", "runner-1"), takes: "runner-1", not: "runner-2"},
		"a name with no pattern":  {member: pod("a.io/db", "db-primary"), takes: "db-primary", not: "db-replica db-1"},
		"a name that was cut":     {member: pod("a.io/"+long, long[:58]+"+x7k2p"), takes: long[:58] + "x7k2p", not: long[:58] + "b2b2b"},
		"generated Jobs": {
			member: &batchv1.Job{ObjectMeta: controlledBy("a.io/mail", "mail-+x7k2p")},
			takes:  "mail-x7k2p-b2b2b mail-qqqqq-zzzzz", not: "mail-x7k2p mail-6c9f7b8d54-x7k2p mail-29453760-x7k2p mail-eu-x7k2p-b2b2b",
		},
		"revisions": {
			member: &appsv1.ReplicaSet{ObjectMeta: controlledBy("a.io/web", "web-6c9f7b8d54")},
			takes:  "web-6c9f7b8d54-x7k2p web-5d5d5d5d5-b2b2b", not: "web-x7k2p web-api-6c9f7b8d54-x7k2p",
		},
		"a StatefulSet of that name": {member: pod("a.io/db", "db-5"), around: usage.Surroundings{Workloads: []*workload.Workload{set}}, takes: "db-5", not: "db-0"},
		"a pod with no owner":        {member: pod("a.io/db", "db-1"), around: usage.Surroundings{Pods: []*corev1.Pod{pod("", "db-7")}}, takes: "db-1", not: "db-7 db-2"},
		"a namesake in another group": {
			member: pod("a.io/db", "db-1"), around: usage.Surroundings{Pods: []*corev1.Pod{pod("b.io/db", "db-2")}}, takes: "db-1", not: "db-2 db-3", noOwner: true,
		},
	} {
		names := usage.InferredPodNames(workload.Infer([]workload.Object{c.member})[0], c.around)
		pattern := regexp.MustCompile("^" + names.Regexp() + "$")
		for want, pods := range map[bool]string{true: c.takes, false: c.not} {
			for pod := range strings.FieldsSeq(pods) {
				if pattern.MatchString(pod) != want {
					t.Errorf("%s: %s matches %s: %t", name, pattern, pod, !want)
				}
			}
		}
		if (names.Owner == usage.PodOwner{}) != c.noOwner {
			t.Errorf("%s: the owner to look up is %+v", name, names.Owner)
		}
	}
}

func TestANewRunIsNoReasonToReadTheWindowAgain(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	request := func(around usage.Surroundings, ages map[string]time.Duration) (r usage.Request) {
		var members []workload.Object
		for name, age := range ages {
			members = append(members, &corev1.Pod{ObjectMeta: controlledBy("a.io/ci", name)})
			r.Starts = append(r.Starts, usage.Start{Pod: name, At: now.Add(-age)})
		}
		r.Step, r.Pods = 5*time.Minute, usage.InferredPodNames(workload.Infer(members)[0], around).PodPattern
		return r
	}
	old := request(usage.Surroundings{}, map[string]time.Duration{"ci-1": time.Hour, "runner-a": time.Hour, "runner-b": time.Hour})
	neighbour := usage.Surroundings{Pods: []*corev1.Pod{{ObjectMeta: controlledBy("", "ci-2")}}}
	for name, c := range map[string]struct {
		next usage.Request
		want bool
	}{
		"one went and one started":   {request(usage.Surroundings{}, map[string]time.Duration{"ci-1": time.Hour, "runner-b": time.Hour, "runner-c": time.Minute}), true},
		"one joined with a past":     {request(usage.Surroundings{}, map[string]time.Duration{"ci-1": time.Hour, "runner-c": time.Hour}), false},
		"a neighbour's samples show": {request(neighbour, map[string]time.Duration{"ci-1": time.Hour, "runner-b": time.Hour}), false},
	} {
		if got := c.next.Continues(old, now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
