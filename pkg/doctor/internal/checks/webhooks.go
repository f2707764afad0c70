package checks

import (
	"context"
	"fmt"
	"slices"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	certutil "k8s.io/client-go/util/cert"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	mutatingKind = "MutatingWebhookConfiguration"
	// webhookTimeout is how long the API server itself waits for the slower webhook.
	webhookTimeout = 10 * time.Second
)

var webhookKinds = []struct{ name, resource, webhook string }{
	{"ValidatingWebhookConfiguration", "validatingwebhookconfigurations", "validation.attune.io"},
	{mutatingKind, "mutatingwebhookconfigurations", agentinfo.SizingWebhook},
}

// webhook is one of Attune's, as the API server knows it.
type webhook struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Service is nil for a webhook that has a URL.
	Service *registration.ServiceReference `json:"service,omitempty"`
	// TrustedUntil is the end of the last CA in its bundle. It is zero with none.
	TrustedUntil time.Time `json:"trustedUntil,omitzero"`
}

// installedWebhooks goes through Ask, so that a bundle holds no one else's.
func installedWebhooks(ctx context.Context, v *view.View) ([]webhook, error) {
	return view.Ask(v, "webhooks", func(live *view.Live) (found []webhook, err error) {
		for _, kind := range webhookKinds {
			// The two kinds agree on the fields that are read here.
			var list registration.ValidatingWebhookConfigurationList
			if err := live.GetJSON(ctx, "/apis/admissionregistration.k8s.io/v1/"+kind.resource, &list); err != nil {
				return nil, view.Limit(err, "list webhook configurations")
			}
			for _, c := range list.Items {
				for _, w := range c.Webhooks {
					if w.Name == kind.webhook {
						found = append(found, describeWebhook(kind.name, c.Name, w.ClientConfig))
					}
				}
			}
		}
		return found, nil
	})
}

func describeWebhook(kind, name string, target registration.WebhookClientConfig) webhook {
	w := webhook{Kind: kind, Name: name, Service: target.Service}
	authorities, _ := certutil.ParseCertsPEM(target.CABundle) // an unreadable bundle holds none
	for _, authority := range authorities {
		if authority.NotAfter.After(w.TrustedUntil) {
			w.TrustedUntil = authority.NotAfter
		}
	}
	return w
}

func webhooksAnswer(ctx context.Context, v *view.View) (check.Outcome, error) {
	webhooks, err := installedWebhooks(ctx, v)
	if err != nil || len(webhooks) == 0 {
		return check.Fine("no webhook is installed, so policies are checked only once they are stored"), err
	}
	agents, _ := view.Agents(ctx, v) // agent-running reports an error
	off := len(agents) > 0 && !slices.ContainsFunc(agents, func(a agentinfo.Agent) bool { return a.Flags.EnableWebhooks })
	outcome := check.Fine("the API server trusts the webhooks, and reaches them")
	for _, w := range webhooks {
		finding := check.Finding{Severity: check.Fail, Object: check.Object{Kind: w.Kind, Name: w.Name}}
		if w.Service != nil {
			finding.Commands = kubectl("logs", "-n", w.Service.Namespace, "deployment/"+w.Name)
		}
		switch {
		case off:
			finding.Cause, finding.Fix = "the agent has webhooks off, and the API server still calls them", "turn them on, or delete the configuration"
			finding.Commands = on("delete", finding.Object)
			finding.Effect = "the API server stops calling them, in every namespace"
		case !w.TrustedUntil.After(v.Now):
			finding.Cause = "the webhook has no CA that is valid now, so every call fails"
			finding.Fix = "start the agent, which writes one, or read why it could not"
		default:
			unreachable, err := webhookUnreachable(ctx, v, w.Service)
			if view.IsUnavailable(err) {
				outcome.Fine = "the API server trusts the webhooks; they were not called"
			}
			if !unreachable {
				continue
			}
			finding.Cause = fmt.Sprintf("the API server gets no answer from Service %s/%s", w.Service.Namespace, w.Service.Name)
			finding.Fix = "see that the agent is ready, and that no firewall keeps the API server from its webhook port. " +
				"If it cannot reach pods at all, as with an overlay network on EKS, set the chart's hostNetwork"
		}
		outcome.Add(finding)
	}
	return outcome, nil
}

// webhookUnreachable calls the Service through the API server's proxy. A GET admits
// nothing: the agent's answer to it is that the method is not allowed.
func webhookUnreachable(ctx context.Context, v *view.View, service *registration.ServiceReference) (bool, error) {
	if service == nil || service.Port == nil {
		return false, &view.Unavailable{Reason: "the webhook has no Service"}
	}
	path := fmt.Sprintf("/api/v1/namespaces/%s/services/https:%s:%d/proxy/validate", service.Namespace, service.Name, *service.Port)
	return view.Ask(v, "whether "+path+" is silent", func(live *view.Live) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
		defer cancel()
		err := live.API.CoreV1().RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error()
		if apierrors.IsForbidden(err) {
			return false, view.Limit(err, "call the webhook's Service")
		}
		return !apierrors.IsMethodNotSupported(err), nil
	})
}

// admissionJudges returns a way to ask the gates about a record's new pods. No record
// shows those gates, since they guard only admission.
func admissionJudges(ctx context.Context, v *view.View) (func(view.Sized) *gate.Judge, error) {
	namespaces, err := v.Namespaces(ctx)
	byName := make(map[string]*corev1.Namespace, len(namespaces))
	for i := range namespaces {
		byName[namespaces[i].Name] = &namespaces[i]
	}
	webhooks, unread := installedWebhooks(ctx, v)
	missing := unread == nil && !slices.ContainsFunc(webhooks, func(w webhook) bool { return w.Kind == mutatingKind })
	return func(r view.Sized) *gate.Judge {
		return gate.New(&snapshot.Snapshot{
			Now: v.Now, Record: r.AttuneWorkload, Settings: snapshot.Known(r.Policy.Settings),
			Namespace: snapshot.Known(byName[r.Namespace]), Cluster: workload.Cluster{NoSizingWebhook: missing},
		})
	}, err
}

// initialSizing fails only where someone asked for it. The default gives way to a
// namespace's label, and to an install without the webhook.
func initialSizing(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome := check.Fine("no policy's initialSizing is held back")
	records, err := view.ActiveRecords(ctx, v)
	records = slices.DeleteFunc(slices.Clone(records), func(r view.Sized) bool { return !r.Policy.Settings.Update.InitialSizing })
	if err != nil || len(records) == 0 {
		return outcome, err
	}
	judge, err := admissionJudges(ctx, v)
	if err != nil && slices.ContainsFunc(records, func(r view.Sized) bool { return r.Policy.Settings.Update.InitialSizingAsked }) {
		return outcome, err
	}
	for _, r := range records {
		for _, verdict := range judge(r).Workload(plan.Admit) {
			switch asked := r.Policy.Settings.Update.InitialSizingAsked; {
			case asked && (verdict.Reason == v1alpha1.ReasonFeatureOff || verdict.Reason == v1alpha1.ReasonLowConfidence):
				verdict.Message = "new pods start at the template's size: " + verdict.Message
				outcome.Add(verdictFinding(r, v1alpha1.VerdictSummary{Verdict: verdict}))
			case verdict.Reason == v1alpha1.ReasonFeatureOff:
				outcome.Fine = "some new pods are resized only once they run: " + verdict.Message
			}
		}
	}
	return outcome, nil
}
