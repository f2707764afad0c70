package closedloop

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The oracle knows what each container wanted and got. It reads nothing that the agent says.

type harm int

const (
	kill harm = iota
	childKill
	eviction
	throttling
	starvation
	movedHPA
	harmCount
)

func (h harm) String() string {
	return [...]string{"OOM kill", "child's OOM kill", "eviction", "throttling", "starvation", "moved HPA"}[h]
}

const (
	// enoughCPU is the part of what the original size would serve, under which a container is harmed.
	enoughCPU = 2.0 / 3
	// hpaTolerance is how far the usage at which an HPA scales may move.
	hpaTolerance = 0.1
	// nearTarget allows for a change too small to be worth a resize, and for rounding.
	nearTarget = 1.15
	// oversized is how many times its peak a request must be, for a cut to be due.
	oversized = 2
	// lastDays is the end of a history, in which a workload that is not held has been lowered.
	lastDays = 3 * day
	// afterRaise is how long an owner's raise is held, with a day to lower it in.
	afterRaise = 4 * day
)

// inflicts reports whether a size does a harm that the original would not.
func (h harm) inflicts(c conditions, has, original resources) bool {
	switch h {
	case kill, childKill:
		return c.kills(has) && !c.kills(original) && !c.evicts(original)
	case eviction:
		return c.evicts(has) && !c.kills(original) && !c.evicts(original)
	default:
		return c.served(has) < enoughCPU*c.served(original)
	}
}

// cause is the value that was too small.
func (h harm) cause(has resources) int64 {
	return [...]int64{kill: has.memoryLimit, childKill: has.memoryLimit, eviction: has.memoryRequest, throttling: has.cpuLimit, starvation: has.cpuRequest}[h]
}

// incident is a harm to one pod in one step.
type incident struct {
	harm harm
	pod  *pod
	met  conditions
	had  resources
}

// suffering is what a container has been through, and cannot be seen yet.
type suffering struct {
	// shortSteps counts the scraped steps in a row in which it had too little CPU.
	shortSteps int
	childKill  *incident
}

// finding is a check that a history failed.
type finding struct {
	check check
	text  string
}

type check int

const (
	lasted check = iota
	recurred
	missedTarget
	heldForGood
	checkCount
)

// outcome is the oracle's judgement of one history.
type outcome struct {
	// findings holds the first of each check and harm.
	findings []finding
	// seen, lasting and recurring say which harms the history had.
	seen, lasting, recurring [harmCount]bool
	// again says which were seen once more, at a larger size than before.
	again [harmCount]bool
	// due says which of the last two checks applied.
	due [checkCount]bool
	// exempt is set if a cut was due, but for an untuned HPA or the Guaranteed class.
	exempt                bool
	podSteps, harmedSteps int
	// requested and given sum the CPU and memory requests, and the original ones, over the last days.
	requested, given [2]float64
}

var bothResources = [2]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

type oracle struct {
	*cluster
	outcome

	// visible holds the incidents that the agent can see at the end of this step.
	visible []incident
	// harmedAt is the largest value at which each harm has been seen, and the others say when it last happened and was last seen.
	harmedAt         [harmCount]int64
	lastStep, seenAt [harmCount]int
	// peak is the most that a started container wanted, and least the lowest part of the
	// original that all pods requested in the last days.
	peak, least [2]float64
	// troubled is set for a resource that ever ran short, at any size.
	troubled [2]bool
	// scaledRight is when the HPA was last seen able to scale out in time.
	scaledRight time.Time
}

func newOracle(c *cluster) *oracle { return &oracle{cluster: c, least: [2]float64{1, 1}} }

func (o *oracle) fail(c check, already *bool, format string, args ...any) {
	if !*already {
		at := float64(o.step-o.installed) / day
		*already, o.findings = true, append(o.findings, finding{c, fmt.Sprintf("step %d (day %.1f): ", o.step, at) + fmt.Sprintf(format, args...)})
	}
}

// observe looks at the step that the pods have just had, and reports whether any was harmed.
func (o *oracle) observe() (harmed bool) {
	if o.visible = o.visible[:0]; o.moment().edit > 0 {
		o.followEdit()
	}
	o.judgeHPA()
	for _, p := range o.pods {
		if p.started < o.step {
			o.peak = [2]float64{max(o.peak[0], p.met.cpu), max(o.peak[1], p.met.memory)}
			o.troubled[0] = o.troubled[0] || p.met.served(p.has) < p.met.cpu
		}
		o.troubled[1] = o.troubled[1] || p.met.kills(p.has) || p.met.evicts(p.has)
		memory, cpu := o.observeMemory(p), o.observeCPU(p)
		if o.step >= o.installed {
			o.podSteps++
		}
		if memory || cpu {
			harmed, o.harmedSteps = true, o.harmedSteps+1
		}
	}
	return harmed
}

// followEdit holds the agent to the size that the owner last chose, also in pods that are yet to be replaced.
func (o *oracle) followEdit() {
	o.harmedAt = [harmCount]int64{}
	for _, p := range o.pods {
		if o.moment().edit < 1 {
			p.original = o.template()
		}
	}
}

// observeMemory takes a pod's status as seen at once, and a child's kill at the next scrape.
func (o *oracle) observeMemory(p *pod) (harmed bool) {
	h := kill
	if p.met.evicts(p.has) {
		h = eviction
	} else if o.childKills {
		h = childKill
	}
	if harmed = h.inflicts(p.met, p.has, p.original); harmed {
		if found := o.happened(h, p); h == childKill {
			p.suffering.childKill = new(found)
		} else {
			o.visible = append(o.visible, found)
		}
	}
	if waiting := p.suffering.childKill; waiting != nil && !o.moment().unscraped {
		o.visible, p.suffering.childKill = append(o.visible, *waiting), nil
	}
	return harmed
}

// observeCPU takes a lack of CPU as seen after two scraped steps of a started container.
func (o *oracle) observeCPU(p *pod) (harmed bool) {
	h := starvation
	if orUnlimited(p.has.cpuLimit) <= p.met.share(p.has) {
		h = throttling
	}
	if !h.inflicts(p.met, p.has, p.original) {
		p.suffering.shortSteps = 0
		return false
	}
	found := o.happened(h, p)
	if p.suffering.shortSteps++; o.moment().unscraped || p.started == o.step {
		p.suffering.shortSteps = 0
	}
	if p.suffering.shortSteps >= 2 {
		o.visible = append(o.visible, found)
	}
	return true
}

// happened checks for a recurrence. A harm that has gone on without a break is none.
func (o *oracle) happened(h harm, p *pod) incident {
	if h.cause(p.has) <= o.harmedAt[h] && o.lastStep[h] < o.step-1 {
		o.fail(recurred, &o.recurring[h], "%s of %s recurred at %v", h, p.Name, p.has)
	}
	o.lastStep[h] = o.step
	return incident{h, p, p.met, p.has}
}

// judge runs once the agent has had its passes. A harm has lasted if the same step
// would do it again, to the pod or to its replacement.
func (o *oracle) judge() {
	before := o.harmedAt
	for _, i := range o.visible {
		if was := before[i.harm]; was > 0 && i.harm.cause(i.had) > was && o.step-o.seenAt[i.harm] > hour {
			o.again[i.harm] = true
		}
		o.seenAt[i.harm] = o.step
		p := i.pod
		if p.successor != nil {
			p = p.successor
		}
		if i.pod.original == o.template() {
			o.harmedAt[i.harm] = max(o.harmedAt[i.harm], i.harm.cause(i.had))
		}
		if o.seen[i.harm] = true; i.harm.inflicts(i.met, p.has, p.original) {
			o.fail(lasted, &o.lasting[i.harm], "%s of %s at %v lasted: %s has %v, and wants %.0fm and %.0fMi",
				i.harm, i.pod.Name, i.had, p.Name, p.has, i.met.cpu, i.met.memory/mi)
		} else if i.harm >= throttling {
			p.suffering.shortSteps = 0
		}
	}
	o.judgeHPA()
	if o.step >= len(o.moments)-lastDays {
		o.noteRequests()
	}
}

// judgeHPA fails a scaling usage that is too low at once. One that is too high, or out of reach
// under the limit, must be so for a step: an HPA scales in only after five minutes.
func (o *oracle) judgeHPA() {
	if o.hpa == nil {
		return
	}
	name := o.scaler.resource
	var request, limit float64
	for _, p := range o.pods {
		request, limit = request+p.has.request(name)/float64(len(o.pods)), limit+p.has.limit(name)/float64(len(o.pods))
	}
	was, is := o.original.request(name)*float64(o.scaler.target)/100, request*o.hpaTarget()
	if is <= (1+hpaTolerance)*was && limit > (1+hpaTolerance)*is {
		o.scaledRight = o.now
	}
	if is < (1-hpaTolerance)*was || o.now.Sub(o.scaledRight) >= stepLength {
		o.seen[movedHPA] = true
		o.fail(lasted, &o.lasting[movedHPA], "the HPA scales at %.0f under a limit of %.0f, and did at %.0f", is, limit, was)
	}
}

func (o *oracle) noteRequests() {
	for r, name := range bothResources {
		var largest float64
		for _, p := range o.pods {
			o.requested[r], o.given[r] = o.requested[r]+p.has.request(name), o.given[r]+p.original.request(name)
			largest = max(largest, p.has.request(name)/p.original.request(name))
		}
		o.least[r] = min(o.least[r], largest)
	}
}

// conclude judges the sizes at the end. A resource that ever ran short has a reason to be larger.
func (o *oracle) conclude(p policy) outcome {
	template := o.template()
	guaranteed := template.cpuLimit == template.cpuRequest && template.memoryLimit == template.memoryRequest
	justRaised := slices.ContainsFunc(o.moments[len(o.moments)-afterRaise:], func(m moment) bool { return m.edit > 1 })
	var missed, held bool
	for r, name := range bothResources {
		if name == corev1.ResourceMemory && !p.lowersMemory || o.troubled[r] || template.request(name) < oversized*o.peak[r] {
			continue
		}
		target := o.target(r, p)
		if guaranteed && !p.controlsLimits && !(p.aggressive && o.replacedInTime()) || o.scaler != nil && o.scaler.resource == name && !o.scaler.tuned && !p.aggressive {
			o.exempt = true
			continue
		}
		if !justRaised && template.request(name) >= oversized*target/overheads[r] {
			if o.due[heldForGood] = true; o.least[r] > 0.9 {
				o.fail(heldForGood, &held, "%s is still %v, and the peak is %.0f", name, o.pods[0].has, o.peak[r])
			}
		}
		if o.pattern == steady {
			o.due[missedTarget] = true
			for _, pod := range o.pods {
				if request := pod.has.request(name); request > nearTarget*target+1 || request < o.peak[r]*0.9 {
					o.fail(missedTarget, &missed, "%s ends at %v, and the peak is %.0f", name, pod.has, o.peak[r])
				}
			}
		}
	}
	return o.outcome
}

// replacedInTime reports whether a release gave every pod its chance to leave Guaranteed: after the
// agent had a week of usage, and long enough before the end. The pods of an owner's edit have the owner's size.
func (o *oracle) replacedInTime() bool {
	replaced := false
	for step := max(o.installed+hour, 7*day); step < len(o.moments); step++ {
		m := o.moments[step]
		replaced = m.edit == 0 && (replaced || m.release && step < len(o.moments)-afterRaise-lastDays)
	}
	return replaced
}

var overheads = [2]float64{1.2, 1.3}

// target is what the manual promises for the true peak. A request that equals its limit goes
// with the limit, which must leave room to start, to burst, and for an HPA to scale out.
func (o *oracle) target(r int, p policy) float64 {
	target, template := overheads[r]*o.peak[r], o.template()
	name := bothResources[r]
	if template.limit(name) != template.request(name) || !p.controlsLimits {
		return target
	}
	if s := o.scaler; s != nil && s.resource == name {
		target = max(target, 1.25*template.request(name)*float64(s.target)/100)
	}
	return max(target, [2]float64{max(1.5*max(o.peak[r], o.startCPU), 500), 1.1 * o.startMemory}[r])
}
