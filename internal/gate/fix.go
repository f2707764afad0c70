package gate

import (
	"fmt"
	"strings"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// unreadable blocks for want of a fact.
func unreadable(reason v1alpha1.Reason, what, why, resource string) verdict.List {
	return verdict.Block(reason, fmt.Sprintf("cannot read %s: %s", what, why)).Fix(mayList(resource))
}

func mayList(resource string) verdict.Fix {
	return verdict.Run("check that the agent may list and watch "+resource, "", verdict.Kubectl("attune", "doctor"))
}

func useTemplate(first string) verdict.Fix {
	return verdict.Run(first+"put the size in the pod template", "", verdict.Kubectl("attune", "diff", "-o", "yaml"))
}

func (j *Judge) doctor(advice string) verdict.Fix {
	return verdict.Run(advice, "", verdict.Kubectl("attune", "doctor", "-n", j.d.Namespace))
}

func (j *Judge) policyName() string {
	if j.settings != nil && j.settings.Policy != "" {
		return j.settings.Policy
	}
	return j.d.Ref.Policy
}

func (j *Judge) policy() string { return v1alpha1.RefTo(j.policyName()).Object() }

// onPolicy returns a fix with one command on the policy, of whichever kind.
func (j *Judge) onPolicy(verb, effect string, more ...string) verdict.Fix {
	ref := v1alpha1.RefTo(j.policyName())
	words := append([]string{verb, strings.ToLower(ref.Kind()), ref.Name}, more...)
	if ref.Cluster {
		return verdict.Run("give the workload an AttunePolicy of its own, or have an administrator change the cluster policy", effect, verdict.Kubectl(words...))
	}
	return j.kubectl("", effect, words...)
}

// target gives the workload as kubectl takes it.
func (j *Judge) target() string {
	return strings.ToLower(string(j.workload.Kind)) + "/" + j.workload.Name
}

// kubectl returns a fix with one command in the workload's namespace.
func (j *Judge) kubectl(advice, effect string, words ...string) verdict.Fix {
	return verdict.Run(advice, effect, append(verdict.Kubectl("-n", j.d.Namespace), words...))
}

func (j *Judge) rolloutStatus() verdict.Fix {
	if j.workload.Kind == v1alpha1.KindLabelled {
		return j.kubectl("", "", "get", "pods", "-l", v1alpha1.LabelWorkload+"="+j.workload.Name)
	}
	if j.workload.Kind == v1alpha1.KindRollout {
		return j.kubectl("", "", "describe", j.target())
	}
	return j.kubectl("", "", "rollout", "status", j.target())
}

// patch returns the fix that merges JSON into an object's spec.
func (j *Judge) patch(kind, name, spec, effect string) verdict.Fix {
	return j.kubectl("", effect, "patch", kind, name, "--type", "merge", "-p", `{"spec":`+spec+`}`)
}

func (j *Judge) patchPolicy(spec, effect string) verdict.Fix {
	return j.onPolicy("patch", effect+" This reaches every workload of the policy.", "--type", "merge", "-p", `{"spec":`+spec+`}`)
}

func (j *Judge) patchStrategy(field, value, effect string) verdict.Fix {
	return j.patchPolicy(fmt.Sprintf(`{"updateStrategy":{%q:%s}}`, field, value), effect)
}
