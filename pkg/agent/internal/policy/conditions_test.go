package policy

import (
	"testing"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAConditionShowsEveryBlockOfOneReasonAndObject(t *testing.T) {
	web, api := recommending("web"), recommending("api")
	for _, v := range []v1alpha1.Verdict{
		{Effect: v1alpha1.EffectWait, Message: "a pod waits"},
		{Effect: v1alpha1.EffectBlock, Message: "short of cpu", Fix: "raise it"},
		{Effect: v1alpha1.EffectBlock, Message: "short of memory", Fix: "raise it"},
	} {
		v.Reason, v.Object = v1alpha1.ReasonQuotaExceeded, "ResourceQuota/team"
		web.Status.Verdicts = append(web.Status.Verdicts, v1alpha1.VerdictSummary{Verdict: v})
	}
	api.Status.Verdicts = web.Status.Verdicts[2:]
	f := facts{settings: settings.BuiltIn(), records: []*record{web, api}}
	f.settings.Update.Type = v1alpha1.UpdateAuto
	const want = "web: short of cpu (and 1 more workload); raise it; short of memory"
	if got := f.resizeBlocked(v1alpha1.WorkloadCounts{}); got == nil || got.Message != want {
		t.Errorf("got %+v, want the message %q", got, want)
	}
}
