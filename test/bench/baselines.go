package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

const (
	cpuMetric    = "container_cpu_usage_seconds_total"
	memoryMetric = "container_memory_working_set_bytes"
	// appsPerBareQuery keeps a query under Prometheus's limit on samples.
	appsPerBareQuery = 100
	// Both keep a machine of a few cores busy.
	parallelQueries, parallelWrites = 4, 8
)

// baseline is a client that only fetches, and throws the answers away unread.
type baseline struct {
	traffic

	wall time.Duration
}

// signals are the two expressions, with a place for the selector's matchers.
var signals = []string{"rate(" + cpuMetric + "{%s}[5m])", "max_over_time(" + memoryMetric + "{%s}[5m])"}

func matchers(namespace, pods string) string {
	return fmt.Sprintf(`namespace=%q,pod=~%q,container!="",container!="POD"`, namespace, pods)
}

// batchedQueries ask for the agent's samples, many apps at a time.
func batchedQueries(apps []app) []string {
	prefixes := map[string][]string{}
	for _, a := range apps {
		prefixes[a.namespace] = append(prefixes[a.namespace], a.name+"-")
	}
	var queries []string
	for namespace, all := range prefixes {
		for some := range slices.Chunk(all, appsPerBareQuery) {
			pods := "(" + strings.Join(some, "|") + ").+"
			for _, signal := range signals {
				queries = append(queries, fmt.Sprintf(`max by (app,container) (label_replace(%s,"app","$1","pod",%q))`,
					fmt.Sprintf(signal, matchers(namespace, pods)), pods))
			}
		}
	}
	return queries
}

// usualQueries are one pass of the usual design: two whole windows for each app.
func usualQueries(apps []app) []string {
	var queries []string
	for _, a := range apps {
		for _, signal := range signals {
			queries = append(queries, "max by (container) ("+fmt.Sprintf(signal, matchers(a.namespace, a.name+"-.+"))+")")
		}
	}
	return queries
}

func fetch(ctx context.Context, b *backend, queries []string) (baseline, error) {
	if _, err := b.take(ctx); err != nil {
		return baseline{}, err
	}
	began := time.Now()
	end := began.Truncate(step)
	err := each(queries, parallelQueries, func(query string) error {
		form := url.Values{
			"query": {query}, "step": {fmt.Sprint(step.Seconds())},
			"start": {fmt.Sprint(end.Add(step - window).Unix())}, "end": {fmt.Sprint(end.Unix())},
		}
		return call(ctx, b.url+"/api/v1/query_range", "application/x-www-form-urlencoded", strings.NewReader(form.Encode()), io.Discard)
	})
	wall := time.Since(began)
	asked, takeErr := b.take(ctx)
	return baseline{asked, wall}, errors.Join(err, takeErr)
}

func each[T any](items []T, atOnce int, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// writes is the cost of a client that only writes.
type writes struct{ wall, apiServerCPU time.Duration }

// writesAlone times the fewest writes that leave what a cold start left: for each
// workload a record, its status and an event; for each policy a status.
// It writes copies as the agent's user, so stop the agent first.
func (r *rig) writesAlone(ctx context.Context) (writes, error) {
	var records v1alpha1.AttuneWorkloadList
	var policies v1alpha1.AttunePolicyList
	if err := errors.Join(r.Client.List(ctx, &records), r.Client.List(ctx, &policies)); err != nil {
		return writes{}, err
	}
	copies, statuses := make([]*v1alpha1.AttunePolicy, len(policies.Items)), map[*v1alpha1.AttunePolicy]v1alpha1.AttunePolicyStatus{}
	for i, policy := range policies.Items {
		copies[i] = &v1alpha1.AttunePolicy{ObjectMeta: newMeta(policy.Namespace, "copy-"+policy.Name, nil), Spec: policy.Spec}
		statuses[copies[i]] = policy.Status
	}
	if err := seed(ctx, r.Sandbox, copies); err != nil {
		return writes{}, err
	}
	// An update needs the version that etcd gave each copy.
	if err := each(copies, parallelWrites, func(policy *v1alpha1.AttunePolicy) error {
		return r.Client.Get(ctx, client.ObjectKeyFromObject(policy), policy)
	}); err != nil {
		return writes{}, err
	}
	api, err := sandbox.NewClient(r.account.Config)
	if err != nil {
		return writes{}, err
	}
	before, beforeErr := apiServerCPU(ctx, r.Config)
	began := time.Now()
	policyErr := each(copies, parallelWrites, func(policy *v1alpha1.AttunePolicy) error {
		policy.Status = statuses[policy]
		return api.Status().Update(ctx, policy)
	})
	recordErr := each(records.Items, parallelWrites, func(record v1alpha1.AttuneWorkload) error { return writeCopy(ctx, api, &record) })
	wall := time.Since(began)
	after, afterErr := apiServerCPU(ctx, r.Config)
	return writes{wall, after - before}, errors.Join(policyErr, recordErr, beforeErr, afterErr)
}

func writeCopy(ctx context.Context, api client.Client, record *v1alpha1.AttuneWorkload) error {
	named := metav1.ObjectMeta{Namespace: record.Namespace, Name: "copy-" + record.Name}
	copied := &v1alpha1.AttuneWorkload{ObjectMeta: named, Spec: record.Spec}
	if err := api.Create(ctx, copied); err != nil {
		return err
	}
	copied.Status = record.Status
	return errors.Join(api.Status().Update(ctx, copied), api.Create(ctx, &eventsv1.Event{
		ObjectMeta: named, EventTime: metav1.NowMicro(), ReportingController: "bench", ReportingInstance: "bench",
		Type: corev1.EventTypeNormal, Action: "Copied", Reason: "Copied", Note: "A recommendation is ready.",
		Regarding: corev1.ObjectReference{Kind: "AttunePolicy", Namespace: record.Namespace, Name: record.Spec.Policy},
	}))
}
