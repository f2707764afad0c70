package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/forge/clients"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/memory"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// minVisitInterval is the least time between two visits to a forge for one policy.
	minVisitInterval = 5 * time.Second
	// firstRetry doubles with each failure in a row, up to maxRetry.
	firstRetry   = 15 * time.Second
	visitTimeout = 10 * time.Minute
)

// result is a label of attune_gitops_pr_total.
type result string

const (
	resultCreated result = "created"
	resultUpdated result = "updated"
	resultClosed  result = "closed"
	resultDryRun  result = "dry_run"
	resultFailed  result = "failed"
)

// outcome is how a visit ended.
type outcome struct {
	reason, message string
	// result is empty if nothing was done.
	result result
	status v1alpha1.GitOpsPRStatus
	// upToDate means that only a change in the cluster calls for another visit.
	upToDate bool
}

// pulls decides when to visit a policy's forge, and reports how it went.
type pulls struct {
	*loop
	visits memory.Map[client.ObjectKey, visits]
	total  *prometheus.CounterVec
	blobs  blobCache
}

// visits is what is remembered of a policy's last visit.
type visits struct {
	// about, export and prices are what the visit saw of the cluster.
	export   settings.Export
	prices   settings.Prices
	about    string
	at, next time.Time
	failures int
	outcome  outcome
	listing  commitListing
}

func (p *pulls) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	in, active, err := p.read(ctx, key, func(e settings.Export) bool { return e.PullRequest != nil })
	if !active || in.settings.Update.Export.PullRequest == nil {
		p.visits.Forget(key)
		if active {
			err = p.writeStatus(ctx, in.policy, nil)
		}
		return reconcile.Result{}, err
	}
	// An alert on the rate of failures needs a zero before the first.
	p.total.WithLabelValues(key.Namespace, key.Name, string(resultFailed)).Add(0)

	last, now := p.visits.Of(key), p.Clock.Now()
	if last.at.IsZero() || !strings.HasPrefix(last.about, string(in.policy.UID)) {
		*last = visits{outcome: outcome{status: *cmp.Or(in.policy.Status.GitOpsPR, &v1alpha1.GitOpsPRStatus{}).DeepCopy()}}
	}
	drift := proposal.DriftOf(in.policy, in.settings.Update.Export.PullRequest, in.subjects)
	about := describe(in, drift)
	if about != last.about || in.settings.Prices != last.prices || !reflect.DeepEqual(in.settings.Update.Export, last.export) {
		last.next, last.outcome.upToDate = last.at.Add(minVisitInterval), false
	}
	if limit := last.outcome.status.RetryAfter; limit != nil && limit.After(last.next) {
		last.next = limit.Time
	}
	if !last.outcome.upToDate && !now.Before(last.next) {
		last.about, last.export, last.prices = about, in.settings.Update.Export, in.settings.Prices
		p.visit(ctx, in, drift, last)
	}
	if last.outcome.reason != "" {
		err = p.writeStatus(ctx, in.policy, &last.outcome)
	}
	if err != nil || last.outcome.upToDate {
		return reconcile.Result{}, err
	}
	// The cap keeps a long wait from outliving a change of the clock.
	return reconcile.Result{RequeueAfter: min(max(last.next.Sub(p.Clock.Now()), time.Second), recheck)}, nil
}

// describe changes with the policy and with which values have drifted or are held. It
// leaves out the amounts, since each small change would cause a visit.
func describe(in input, drift proposal.Drift) string {
	parts := []string{fmt.Sprint(in.policy.Generation, drift.Unknown, len(drift.Subjects), measuring(in))}
	for _, s := range drift.Subjects {
		for _, h := range s.Advice.Held {
			parts = append(parts, fmt.Sprint(s.ID(), h.Container, h.Resource, h.Verdicts[0].Reason))
		}
	}
	for _, target := range drift.Targets {
		for _, name := range slices.Sorted(maps.Keys(target.Sizes)) {
			for _, r := range size.Resources {
				parts = append(parts, fmt.Sprint(target.Workload, name, target.Sizes[name].Request(r) > 0))
			}
		}
	}
	return string(in.policy.UID) + proposal.Digest(32, parts...)
}

// measuring reports whether a record awaits its first measurement. A request
// made meanwhile would be partial.
func measuring(in input) bool {
	return slices.ContainsFunc(in.subjects, func(s proposal.Subject) bool {
		status := &s.Record.Status
		return s.Workload.Value != nil && status.Measurement.State == "" && len(status.Verdicts) == 0
	})
}

func (p *pulls) visit(ctx context.Context, in input, drift proposal.Drift, last *visits) {
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	v := &visit{input: in, drift: drift, pr: in.settings.Update.Export.PullRequest, now: p.Clock.Now(), renderer: p.Renderer, blobs: &p.blobs, listing: &last.listing}
	v.status = last.outcome.status
	v.status.RetryAfter = nil
	err := p.attempt(ctx, v)
	last.at = p.Clock.Now()
	if err == nil {
		last.failures, last.next = 0, last.at.Add(recheck)
		if end := v.cooldownEnd(); v.reason == v1alpha1.GitOpsPullRequestCooldown && end.Before(last.next) {
			last.next = end
		}
	} else {
		last.next = last.at.Add(min(firstRetry<<min(last.failures, 8), maxRetry))
		last.failures++
		v.fail(err)
		logr.FromContextOrDiscard(ctx).Info("pull request failed", "error", err.Error(), "detail", fmt.Sprint(errors.Unwrap(err)))
	}
	if v.result != "" {
		p.total.WithLabelValues(in.policy.Namespace, in.policy.Name, string(v.result)).Inc()
	}
	if changed := v.message != last.outcome.message; changed && (v.result != "" || needsAttention(v.reason)) {
		p.Publish(in.policy, events.Event{Warning: needsAttention(v.reason), Reason: v1alpha1.Reason(v.reason), Message: v.message})
	}
	last.outcome = v.outcome
}

func (v *visit) fail(err error) {
	v.reason, v.message, v.result, v.upToDate = v1alpha1.GitOpsPullRequestFailed, err.Error(), resultFailed, false
	if failure, ok := errors.AsType[*forge.Error](err); ok {
		if v.message = failure.Error(); failure.Blocked {
			v.reason = v1alpha1.GitOpsEndpointBlocked
		}
		if !failure.RetryAt.IsZero() {
			// A status holds whole seconds. Round up, so as not to retry too early.
			v.status.RetryAfter = new(metav1.NewTime(failure.RetryAt.Add(time.Second).Truncate(time.Second)))
		}
	}
}

func (p *pulls) attempt(ctx context.Context, v *visit) error {
	endpoint, err := forge.NewEndpoint(v.pr, p.Guard)
	switch {
	case err != nil:
		return err
	case v.pr.DryRun:
		v.dryRun()
		return nil
	case measuring(v.input):
		v.end(v1alpha1.GitOpsWaitingForData, "usage is being read")
		return nil
	}
	token, err := p.token(ctx, v.pr.TokenOrigin.SecretNamespace(v.policy.Namespace, p.Namespace), v.pr.TokenSecretRef)
	if err != nil {
		return err
	}
	connection := endpoint.Client(p.tls, p.Clock.Now)
	defer connection.CloseIdleConnections()
	v.forge, err = clients.New(clients.Options{Provider: v.pr.Provider, Endpoint: endpoint, HTTP: connection, Repository: v.pr.Repository, Token: token})
	if err != nil {
		return err
	}
	return v.run(ctx)
}

func (v *visit) dryRun() {
	if len(v.drift.Targets) == 0 {
		v.noDrift()
		return
	}
	var values []string
	for _, target := range v.drift.Targets {
		for _, name := range slices.Sorted(maps.Keys(target.Sizes)) {
			for _, r := range size.Resources {
				for _, f := range edit.Fields {
					if amount := f.Of(target.Sizes[name], r); amount > 0 {
						values = append(values, fmt.Sprintf("%s/%s %s=%s", target.Kind, target.Name, proposal.SizeKey(name, r, f), size.Format(r, amount)))
					}
				}
			}
		}
	}
	v.end(v1alpha1.GitOpsPullRequestDryRun, "a pull request would set %s; the plugin's diff command shows its patch with --write DIR --dry-run", text.List(values, 6))
	v.result = resultDryRun
}

// token reads the Secret anew for each visit, so a new token needs no restart.
func (p *pulls) token(ctx context.Context, namespace string, ref *v1alpha1.KeyRef) (string, error) {
	var token string
	secret, err := credential.ReadSecret(ctx, p.live, client.ObjectKey{Namespace: namespace, Name: ref.Name})
	if err == nil {
		token, err = secret.Token(ref.Key)
	}
	const problem = "no usable token: "
	if failure, ok := errors.AsType[*usage.Error](err); ok {
		return "", &forge.Error{Problem: problem + failure.Problem, Fix: failure.Fix, Detail: failure.Detail}
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return "", &forge.Error{Problem: fmt.Sprintf("%skey %q of Secret %s has other text", problem, ref.Key, ref.Name), Fix: "store the token alone"}
	}
	return token, err
}
