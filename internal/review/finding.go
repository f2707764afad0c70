// Package review judges the sizes in manifests before they are applied: against past
// usage, and against the cluster that would run them.
package review

import (
	"fmt"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Severity says how much a finding matters. A larger one is worse.
type Severity int

// The severities.
const (
	Note Severity = iota
	Warning
	Error
)

func (s Severity) String() string { return [...]string{"note", "warning", "error"}[s] }

// Reason names a kind of finding. Those that a gate has too keep its name.
type Reason string

// The reasons.
const (
	MemoryLimitPassed   Reason = "MemoryLimitPassed"
	MemoryRequestPassed Reason = "MemoryRequestPassed"
	CPULimitPassed      Reason = "CPULimitPassed"
	CPURequestPassed    Reason = "CPURequestPassed"
	Oversized           Reason = "Oversized"
	NoHistory           Reason = "NoHistory"
	InvalidSize         Reason = "InvalidSize"
	ScalingPointMoved   Reason = "HPAScalingPointMoved"
	QoSClassChange             = Reason(v1alpha1.ReasonQoSClassChange)
	LimitRangeViolated         = Reason(v1alpha1.ReasonLimitRangeViolated)
	QuotaExceeded              = Reason(v1alpha1.ReasonQuotaExceeded)
)

// Rule describes a reason.
type Rule struct {
	Reason             Reason
	Title, Why, Advice string
}

// Rules lists every reason.
var Rules = []Rule{
	{MemoryLimitPassed, "Memory usage passes the limit", "A container that reaches its memory limit is OOM-killed.", "Raise the limit above the peak."},
	{MemoryRequestPassed, "Memory usage often passes the request", "A pod above its memory request is among the first to be evicted from a full node.", "Raise the request."},
	{CPULimitPassed, "CPU usage passes the limit", "A container that reaches its CPU limit is throttled.", "Raise or remove the limit."},
	{CPURequestPassed, "CPU usage often passes the request", "A busy node gives a container little more CPU than it requests.", "Raise the request."},
	{Oversized, "The request is far above the need", "The request is over twice its target, and the excess costs over $10 a month.", "Lower the request to its target."},
	{NoHistory, "There is no usage to compare with", "The metrics backend has no samples of this workload or container.", "Check it again once it has run."},
	{InvalidSize, "No pod can run at this size", "A request is above its limit, or an amount of memory is too small for any container.", "Correct the amount."},
	{ScalingPointMoved, "An HPA would scale at another usage", "A utilization target is a share of the request, so it moves with the request.", "Move the HPA's target in the same change."},
	{QoSClassChange, "The pods' QoS class changes", "The class decides which pods a node evicts first, and which can have cores of their own.", "Keep requests and limits in the same relation."},
	{LimitRangeViolated, "A LimitRange would refuse the pods", "The workload is accepted, and then none of its new pods is created.", "Keep the size within the LimitRange."},
	{QuotaExceeded, "A ResourceQuota would refuse the pods", "The workload is accepted, and then its rollout stalls.", "Lower the size, or raise the quota."},
}

// Field is a value in a workload's manifest. The zero one is the workload itself.
type Field struct {
	Container string
	Resource  size.Resource
	Limit     bool
}

// Finding is one thing that a reviewer should know about a workload.
type Finding struct {
	Reason   Reason
	Severity Severity
	// Container is empty for a finding on the whole pod.
	Container string
	// Field is the value that is most to blame.
	Field        Field
	Message, Fix string
}

func (f Field) finding(reason Reason, severity Severity, format string, args ...any) Finding {
	return Finding{Reason: reason, Severity: severity, Container: f.Container, Field: f, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f Finding) onPod() Finding {
	f.Container = ""
	return f
}

func noun(r size.Resource) string {
	if r == size.CPU {
		return "CPU"
	}
	return "memory"
}
