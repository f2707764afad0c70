package agent_test

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestOneShotResizesOnePodPerCooldown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(2))
	w.policy("web", "updateStrategy: {type: OneShot, cooldown: 20m}")
	w.start()
	w.awaitCPU("web", "1 2")
	w.Eventually("one pod is observed", func() error { return want(w.observing(), 1) })
	w.advance(10 * time.Minute)
	w.awaitRecord(webRecord, "it has passed", func(s *status) bool { return s.State.Open != nil && s.State.Open.Passed == 1 })
	w.awaitVerdict(webRecord, v1alpha1.ReasonCooldownActive)
	w.awaitCPU("web", "1 2")
	w.advance(10 * time.Minute)
	w.awaitCPU("web", "1 1")
}

func TestACanaryWaitsForPromotionByHandOrByItself(t *testing.T) {
	t.Parallel()
	const canary = "updateStrategy: {type: Canary, canary: {percentage: 10, observationPeriod: 10m, autoPromote: "
	w := newWorld(t)
	w.Deploy(web(3))
	w.policy("web", canary+"false}}")
	cron := w.cronJob("report")
	w.runCronJob(cron, 2)
	run := w.use("report", 1)[0]
	w.policyFor("report", "{kind: CronJob, name: report}", canary+"true}}")
	w.start()

	w.awaitCPU("web", "1 2 2")
	w.Eventually("both canaries are observed", func() error { return want(w.observing(), 2) })
	w.Control(run).Finish()
	w.awaitRecord("cronjob-report", "the run has passed", func(s *status) bool { return s.State.Open.Passed == 1 })
	w.advance(10 * time.Minute)
	w.awaitRecord("cronjob-report", "the canary has promoted itself", func(s *status) bool { return s.State.Accepted != nil })
	w.runCronJob(cron, 1)
	w.awaitCPU("report", "1 1")

	fix := w.awaitVerdict(webRecord, v1alpha1.ReasonAwaitingPromotion).Fix
	w.awaitCPU("web", "1 2 2")
	w.plugin(strings.Fields(strings.TrimPrefix(fix, "kubectl attune "))...)
	w.awaitCPU("web", "1 1 1")
}

func TestTheHeavierOfTwoPoliciesSizesTheWorkload(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	w.policyFor("light", "{kind: Deployment, name: web}", auto)
	w.policyFor("heavy", "{kind: Deployment, selector: {matchLabels: {app: web}}}", "weight: 200")
	w.start()
	w.awaitActivity(webRecord, v1alpha1.ActivityRecommending)
	w.awaitCondition("light", v1alpha1.ConditionReady, v1alpha1.ReadyPolicyConflict)
	w.must(w.checkSize("web", "2", "1Gi"))

	w.patch("light", &v1alpha1.AttunePolicy{}, `{"spec":{"weight":300}}`)
	w.awaitSize("web", "1", "1Gi")
	w.awaitCondition("heavy", v1alpha1.ConditionReady, v1alpha1.ReadyPolicyConflict)
}
