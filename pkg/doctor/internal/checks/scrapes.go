package checks

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	// recentScrape outlasts the usual scrape intervals and a heartbeat.
	recentScrape = 5 * time.Minute
	operatorAPI  = "/apis/monitoring.coreos.com/"
)

func refusedScrapes(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	outcome := check.Fine("the agent has refused no scrape lately")
	for _, agent := range agents {
		refused := agent.RefusedScrape
		if refused == nil || agent.Heartbeat.Sub(refused.At) > recentScrape {
			continue
		}
		how := "had no token that may get /metrics"
		if refused.PlainHTTP {
			how = "came over plain HTTP"
		}
		role := releaseOf(ctx, v, agent).FullName + "-metrics-reader"
		outcome.Add(check.Finding{
			Object: agentObject(agent), Detail: text.Relative(refused.At, v.Now), Cause: "the agent refused a scrape of its metrics, which " + how,
			Fix:      "scrape over https, with no check of the certificate, and send the token of an ACCOUNT that is bound to " + role,
			Effect:   "that account may read the agent's metrics, and nothing else",
			Commands: kubectl("create", "clusterrolebinding", role+"-scraper", "--clusterrole="+role, "--serviceaccount=NAMESPACE:ACCOUNT"),
		})
	}
	return outcome, err
}

// selector is how one of the Prometheus Operator's servers picks the objects of a kind.
type selector struct {
	server             check.Object
	objects, namespace *metav1.LabelSelector
}

// monitored says, for each kind that the chart has, who reads it and which value labels it.
var monitored = map[string]struct {
	resource, field, value string
	servers                []string
}{
	"ServiceMonitor": {"servicemonitors", "serviceMonitor", "metrics.serviceMonitor.labels", []string{"v1/prometheuses", "v1alpha1/prometheusagents"}},
	"PrometheusRule": {"prometheusrules", "rule", "metrics.prometheusRule.labels", []string{"v1/prometheuses", "v1/thanosrulers"}},
}

// operatorServer has the fields that a Prometheus, a PrometheusAgent and a ThanosRuler select by.
type operatorServer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ServiceMonitorSelector          *metav1.LabelSelector `json:"serviceMonitorSelector"`
		ServiceMonitorNamespaceSelector *metav1.LabelSelector `json:"serviceMonitorNamespaceSelector"`
		RuleSelector                    *metav1.LabelSelector `json:"ruleSelector"`
		RuleNamespaceSelector           *metav1.LabelSelector `json:"ruleNamespaceSelector"`
	} `json:"spec"`
}

func (s *operatorServer) selectorOf(kind string) selector {
	server := check.Object{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
	if kind == "ServiceMonitor" {
		return selector{server, s.Spec.ServiceMonitorSelector, s.Spec.ServiceMonitorNamespaceSelector}
	}
	return selector{server, s.Spec.RuleSelector, s.Spec.RuleNamespaceSelector}
}

// unselected is why no server reads an object.
type unselected struct {
	// Server is the one that comes nearest. It is empty if one reads the object, or there is none.
	Server check.Object `json:"server,omitzero"`
	// Namespace is set if it does not look in the object's namespace, and Labels would make it pick the object.
	Namespace bool              `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
}

// monitoringSelected compares the chart's objects with the selectors of the operator's servers.
func monitoringSelected(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	outcome := check.Fine("no Prometheus passes over the chart's ServiceMonitor or PrometheusRule")
	if len(agents) == 0 {
		return outcome, err
	}
	agent := agents[0]
	for _, upkeep := range agent.Upkeep {
		kind, known := monitored[upkeep.Kind]
		if !known || upkeep.State != agentinfo.UpkeepCurrent {
			continue
		}
		object := check.Object{Kind: upkeep.Kind, Namespace: agent.Namespace, Name: upkeep.Name}
		why, unread := view.Ask(v, "who selects the "+upkeep.Kind, func(live *view.Live) (unselected, error) { return whyUnselected(ctx, live, object) })
		if err = cmp.Or(err, unread); why.Server.Name == "" {
			continue
		}
		server := fmt.Sprintf("%s %s/%s", why.Server.Kind, why.Server.Namespace, why.Server.Name)
		finding := check.Finding{
			Object: object, Cause: fmt.Sprintf("the %s has no effect: the %sSelector of %s does not match its labels", upkeep.Kind, kind.field, server),
			Fix: "make that selector and the chart's " + kind.value + " agree", Commands: on("get", why.Server, "-o", "jsonpath={.spec."+kind.field+"Selector}"),
		}
		if why.Namespace {
			finding.Cause = fmt.Sprintf("the %s has no effect: the %sNamespaceSelector of %s leaves out its namespace", upkeep.Kind, kind.field, server)
			finding.Fix, finding.Commands = "make that selector match the namespace", on("get", why.Server, "-o", "jsonpath={.spec."+kind.field+"NamespaceSelector}")
		} else if len(why.Labels) > 0 {
			var values []string
			for _, key := range slices.Sorted(maps.Keys(why.Labels)) {
				values = append(values, kind.value+"."+strings.ReplaceAll(key, ".", `\.`)+"="+why.Labels[key])
			}
			finding.Fix, finding.Commands = "give it the labels that are asked for", releaseOf(ctx, v, agent).upgrade("--set-string", values...)
			finding.Effect = agentRestarts
		}
		outcome.Add(finding)
	}
	return outcome, err
}

func whyUnselected(ctx context.Context, live *view.Live, o check.Object) (nearest unselected, err error) {
	kind := monitored[o.Kind]
	var object metav1.PartialObjectMetadata
	var namespace corev1.Namespace
	err = cmp.Or(live.GetJSON(ctx, operatorAPI+"v1/namespaces/"+o.Namespace+"/"+kind.resource+"/"+o.Name, &object),
		live.Reader.Get(ctx, client.ObjectKey{Name: o.Namespace}, &namespace))
	if err != nil {
		return nearest, view.Limit(client.IgnoreNotFound(err), "read the "+o.Kind+" and its namespace")
	}
	for _, resource := range kind.servers {
		var servers struct{ Items []operatorServer }
		if err := live.GetJSON(ctx, operatorAPI+resource, &servers); client.IgnoreNotFound(err) != nil {
			return unselected{}, view.Limit(err, "list the Prometheus Operator's servers")
		}
		for i := range servers.Items {
			s := servers.Items[i].selectorOf(o.Kind)
			// Without a namespace selector, a server looks only in its own.
			looks := matches(s.namespace, namespace.Labels) || s.namespace == nil && s.server.Namespace == o.Namespace
			switch {
			case looks && matches(s.objects, object.Labels):
				return unselected{}, nil
			case nearest.Server.Name == "" || looks && len(nearest.Labels) == 0:
				nearest = unselected{Server: s.server, Namespace: !looks, Labels: labelsFor(s.objects, object.Labels)}
			}
		}
	}
	return nearest, nil
}

// matches is false for a nil selector, as it is in the operator.
func matches(selector *metav1.LabelSelector, has map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(has))
}

// labelsFor returns the labels to add so that a selector matches, or none if adding is not enough.
func labelsFor(selector *metav1.LabelSelector, has map[string]string) map[string]string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil
	}
	requirements, _ := parsed.Requirements()
	added := labels.Set{}
	for _, r := range requirements {
		// The chart's own labels cannot be replaced.
		if !r.Matches(labels.Set(has)) && !(strings.HasPrefix(r.Key(), "app.kubernetes.io/") && has[r.Key()] != "") {
			added[r.Key()] = append(r.ValuesUnsorted(), "true")[0]
		}
	}
	if !parsed.Matches(labels.Merge(has, added)) {
		return nil
	}
	return added
}
