package checks

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/charts"
	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

func agentRunning(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	if err != nil {
		return check.Outcome{}, err
	}
	alive := len(agents) > 0 && agents[0].Alive(v.Now)
	var outcome check.Outcome
	pods, _ := v.AgentPods(ctx) // The pods only add the reason.
	for i := range pods {
		if finding, found := agentPodProblem(workload.NewPod(&pods[i])); found {
			if !alive {
				finding.Severity = check.Fail
			}
			outcome.Add(finding)
		}
	}
	for _, agent := range agents {
		if agent.Stalled != "" {
			outcome.Add(check.Finding{
				Severity: check.Fail, Object: agentObject(agent),
				Cause: fmt.Sprintf("the agent's %s loop has stalled", agent.Stalled),
				Fix:   "keep its log for a bug report, then restart it", Commands: slices.Concat(agentLogs(agent), on("delete", agentObject(agent))),
				Effect: agentRestarts,
			})
		}
	}
	switch {
	case alive:
		outcome.Fine = fmt.Sprintf("the agent is running in %s", agents[0].Namespace)
		if count := agents[0].Shard.Count; count > 1 {
			outcome.Fine += fmt.Sprintf(", with a leader for each of its %d shards", count)
			outcome.Findings = append(outcome.Findings, leaderlessShards(ctx, v, agents)...)
		}
	case len(outcome.Findings) == 0:
		outcome.Add(absentAgent(agents, pods, v.Now))
	}
	return outcome, nil
}

func agentObject(agent agentinfo.Agent) check.Object {
	return check.Object{Kind: "Pod", Namespace: agent.Namespace, Name: agent.Pod}
}

func agentLogs(agent agentinfo.Agent) check.Script {
	return kubectl("logs", agent.Pod, "-n", agent.Namespace)
}

func absentAgent(agents []agentinfo.Agent, pods []corev1.Pod, now time.Time) check.Finding {
	finding := check.Finding{Severity: check.Fail}
	switch {
	case len(pods) > 0:
		finding.Object = check.Object{Kind: "Pod", Namespace: pods[0].Namespace, Name: pods[0].Name}
		finding.Cause, finding.Fix = "the agent has a pod, but sends no heartbeat", "read its log"
		finding.Commands = kubectl("logs", pods[0].Name, "-n", pods[0].Namespace)
	case len(agents) > 0:
		finding.Cause = "the agent has stopped: its last heartbeat was " + text.Relative(agents[0].Heartbeat, now)
		finding.Fix = "start it again; see whether its Deployment is scaled to zero or cannot create pods"
		finding.Commands = kubectl("describe", "deployments", "-n", agents[0].Namespace, "-l", "app.kubernetes.io/name=attune")
	default:
		finding.Cause, finding.Fix = "no agent is installed, so no policy takes effect", "install the chart from a checkout, with an IMAGE that your nodes can pull"
		finding.Commands = helm("install", "attune", "charts/attune", "-n", agentinfo.UsualNamespace, "--create-namespace", "--wait", "--set", "image.repository=IMAGE")
		finding.Effect = "the chart's agent, CRDs and webhooks are installed, and every policy takes effect"
	}
	return finding
}

func agentPodProblem(pod *workload.Pod) (check.Finding, bool) {
	object := check.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
	found := func(cause, fix string, command check.Script) (check.Finding, bool) {
		return check.Finding{Object: object, Cause: cause, Fix: fix, Commands: command}, pod.Live()
	}
	for _, status := range pod.Status.ContainerStatuses {
		waiting := cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{}).Reason
		_, outOfMemory := pod.LastOOMKill(status.Name)
		switch {
		case waiting == "CrashLoopBackOff" && outOfMemory:
			return found("the agent is crash-looping: it runs out of memory",
				"raise its memory limit in the chart's values, or narrow watchNamespaces", on("describe", object))
		case waiting == "CrashLoopBackOff":
			return found("the agent is crash-looping", "the end of its last log says why",
				kubectl("logs", pod.Name, "-n", pod.Namespace, "--previous", "--tail=20"))
		case strings.Contains(waiting, "Image"):
			return found(fmt.Sprintf("the agent's image %s cannot be pulled (%s)", status.Image, waiting),
				"correct image.repository, image.tag or imagePullSecrets in the chart's values", on("describe", object))
		case strings.HasSuffix(waiting, "Error"):
			return found(fmt.Sprintf("the agent's container cannot start (%s)", waiting), "its events say why", on("describe", object))
		}
	}
	if workload.Unschedulable(pod.Pod) {
		return found("the agent's pod fits on no node", "make room, or lower its requests in the chart's values", on("describe", object))
	}
	return check.Finding{}, false
}

func agentVersion(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	outcome := check.Fine("plugin and agent are both %s", v.Plugin)
	if len(agents) > 0 && builtFor(v.Plugin, agents[0].Version) {
		outcome = check.Fine("the plugin was built from a checkout of the agent's version, %s", agents[0].Version)
	}
	for _, agent := range agents {
		if strings.TrimPrefix(agent.Version, "v") == strings.TrimPrefix(v.Plugin, "v") || builtFor(v.Plugin, agent.Version) {
			continue
		}
		finding := check.Finding{
			Object: agentObject(agent),
			Cause:  fmt.Sprintf("the agent is %s and this plugin is %s, so explain may not reproduce its numbers", agent.Version, v.Plugin),
			Fix:    "use the plugin of the agent's release, or upgrade the chart and its CRDs",
		}
		if older(v.Plugin, agent.Version) {
			finding.Fix, finding.Commands = "upgrade the plugin", kubectl("krew", "upgrade", "attune")
			finding.Effect = "only the plugin on this machine changes"
		}
		outcome.Add(finding)
	}
	return outcome, err
}

// pseudoVersion matches what Go records for a commit with no tag.
var pseudoVersion = regexp.MustCompile(`\d{14}-[0-9a-f]{12}`)

// builtFor reports whether a plugin is no release, and its checkout's chart installs an agent's version.
func builtFor(plugin, agent string) bool {
	var chart struct {
		AppVersion string `json:"appVersion"`
	}
	return (plugin == version.Development || pseudoVersion.MatchString(plugin)) && yaml.Unmarshal(charts.Chart, &chart) == nil && chart.AppVersion == agent
}

func watchedNamespaces(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	if err != nil || len(agents) == 0 {
		return check.Skip("there is no agent"), err
	}
	policies, err := view.Policies(ctx, v)
	var outside []*view.Policy
	wanted := slices.Clone(agents[0].WatchNamespaces)
	for _, p := range policies {
		if !p.ClusterWide() && !slices.ContainsFunc(agents, func(a agentinfo.Agent) bool { return a.Watches(p.Namespace) }) {
			outside, wanted = append(outside, p), append(wanted, p.Namespace)
		}
	}
	slices.Sort(wanted)
	value := "watchNamespaces=" + compact(slices.Compact(wanted))
	outcome := check.Fine("the agent watches every policy's namespace")
	for _, p := range outside {
		outcome.Add(check.Finding{
			Severity: check.Fail, Object: policyObject(p),
			Cause:    "the agent ignores this namespace: it watches only " + text.List(agents[0].WatchNamespaces, 5),
			Fix:      "add it to the chart's watchNamespaces",
			Effect:   "the agent restarts, and the namespace's policies take effect",
			Commands: releaseOf(ctx, v, agents[0]).upgrade("--set-json", value),
		})
	}
	return outcome, err
}

// agentTimeout is how long the agent may take over an edit before it counts as late.
const agentTimeout = 2 * time.Minute

func agentProgress(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	if err != nil || len(agents) == 0 {
		return check.Skip("there is no agent"), err
	}
	policies, err := view.Policies(ctx, v)
	outcome := check.Fine("the agent is not behind on any policy")
	for _, p := range policies {
		driver := slices.IndexFunc(agents, func(a agentinfo.Agent) bool {
			if p.ClusterWide() {
				// Its status is the first shard's to write, if the policy reaches that agent at all.
				return a.Shard.Index == 0 && a.Watches(p.Namespace)
			}
			return a.Shard.Drives(p.Namespace)
		})
		if driver < 0 {
			continue
		}
		agent, edited := agents[driver], lastEdit(&p.ObjectMeta)
		if p.Status.ObservedGeneration >= p.Generation || p.DeletionTimestamp != nil ||
			v.Now.Sub(edited) < agentTimeout || v.Now.Sub(agent.StartedAt) < agentTimeout {
			continue
		}
		outcome.Add(check.Finding{
			Severity: check.Fail, Object: policyObject(p), Detail: "edited " + text.Relative(edited, v.Now),
			Cause: "the agent is running, but has not taken up the policy's latest edit",
			Fix:   "look for errors in its log; if there are none, raise --max-concurrent-reconciles", Commands: agentLogs(agent),
		})
	}
	return outcome, err
}

// lastEdit passes over the agent's own writes, of its finalizer and annotations.
func lastEdit(meta *metav1.ObjectMeta) (at time.Time) {
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "" && entry.Manager != workload.FieldManager && entry.Time != nil && entry.Time.After(at) {
			at = entry.Time.Time
		}
	}
	return cmp.Or(at, meta.CreationTimestamp.Time)
}
