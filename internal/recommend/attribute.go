package recommend

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// minShare is the least part in a move for which an input is named, if it makes no resize alone.
const minShare = 10

// sides is what one request's chain reads. CPU's side comes last, where memory follows it.
type sides []side

func sideOf(receipt *v1alpha1.Receipt, container string, r size.Resource) (s side, found bool) {
	d := receipt.Derivation(container, r)
	if d == nil || !Knows(receipt) {
		return s, false
	}
	s = side{request: *requestIn(d), resource: r, algorithm: receipt.Algorithm, partial: receipt.Evidence.Partial, capped: receipt.Evidence.Capped}
	if usage := UsageOf(&receipt.Evidence, container, r); usage != nil {
		s.usage, s.coverage = *usage, CoverageOf(usage)
	}
	return s, true
}

// run returns nil where Adaptive has no forecast.
func (all sides) run() *v1alpha1.Derivation {
	s := all[0]
	s.usage.Coverage = &s.coverage
	c, evidence := &chain{resource: s.resource, request: &s.request, usage: &s.usage}, &v1alpha1.Evidence{Partial: s.partial, Capped: s.capped}
	if s.FromCPURatio > 0 && len(all) > 1 {
		cpu := all[1]
		cpu.usage.Coverage = &cpu.coverage
		if c.cpu = (&chain{resource: size.CPU, request: &cpu.request, usage: &cpu.usage}); cpu.Risk != "" && c.cpu.forecast() == nil {
			return nil
		}
		c.cpu.run(evidence)
	} else if s.Risk != "" && c.forecast() == nil {
		return nil
	}
	return c.run(evidence)
}

// with returns a copy in which one input of one side is another's.
func (all sides) with(i int, in input, other sides) sides {
	mixed := slices.Clone(all)
	in.take(&mixed[i], &other[i])
	return mixed
}

// pairUp returns what two receipts hold for a request, both from the later one's baseline.
// Each borrows the summaries that were made only for the other's settings.
func pairUp(before, after *v1alpha1.Receipt, container string, r size.Resource) (was, is sides) {
	for _, resource := range []size.Resource{r, size.CPU} {
		a, inBefore := sideOf(before, container, resource)
		b, inAfter := sideOf(after, container, resource)
		switch {
		case len(is) == 0 && !(inBefore && inAfter):
			return nil, nil
		case !inBefore:
			a = b
		case !inAfter:
			b = a
		}
		a.baseline = b.baseline
		a.usage.Forecasts, b.usage.Forecasts = slices.Concat(a.usage.Forecasts, b.usage.Forecasts), slices.Concat(b.usage.Forecasts, a.usage.Forecasts)
		a.usage.Surge, b.usage.Surge = cmp.Or(a.usage.Surge, b.usage.Surge), cmp.Or(b.usage.Surge, a.usage.Surge)
		if was, is = append(was, a), append(is, b); a.FromCPURatio == 0 && b.FromCPURatio == 0 {
			break
		}
	}
	return was, is
}

// weighed is a factor with how far it moved the request.
type weighed struct {
	v1alpha1.Factor

	effect int64
	// decisive is set if it makes a resize by itself.
	decisive bool
}

// Attribute says why a receipt moves a request, by replaying an earlier one with one input
// changed at a time. What the earlier inputs called for too is an InputGap. The earlier
// receipt may be nil. A setting's factor lacks its origin.
func Attribute(before, after *v1alpha1.Receipt, container string, r size.Resource) []v1alpha1.Factor {
	d := after.Derivation(container, r)
	if d == nil || d.Next == d.Baseline || !Knows(after) {
		return nil
	}
	gap := weighed{Factor: gapOf(after, container, r)}
	was, is := pairUp(before, after, container, r)
	if was == nil || was.run() == nil {
		return []v1alpha1.Factor{gap.Factor}
	}
	old, direction := was.run(), int64(cmp.Compare(d.Next, d.Baseline))
	all := weighInputs(was, is, old, d)
	// A target that a rule held back explains the size, though the rule's end caused the move.
	gap.effect = max(0, (old.Uncapped-d.Baseline)*direction) * direction
	if gap.decisive = gap.effect != 0 || Significant(d.Baseline, old.Target) && (old.Target-d.Baseline)*direction > 0; gap.decisive {
		all = append(all, gap)
	}
	factors := shareOut(all, direction)
	if len(factors) == 0 {
		return []v1alpha1.Factor{gap.Factor}
	}
	for i := range factors {
		factors[i].Container, factors[i].Resource = container, r
	}
	return factors
}

func gapOf(receipt *v1alpha1.Receipt, container string, r size.Resource) v1alpha1.Factor {
	d := receipt.Derivation(container, r)
	source, prefix := r, ""
	if d.Parameters.FromCPURatio > 0 {
		source, prefix = size.CPU, "cpu "
	}
	s, _ := sideOf(receipt, container, source)
	main := s.figures(&s)[0]
	return v1alpha1.Factor{
		Input: v1alpha1.InputGap, Container: container, Resource: r, Detail: cmp.Or(boundSettings[d.Bound], widestMargin(d)),
		Name: prefix + main.name, From: format(source, main.amount), To: size.Format(r, d.Target),
	}
}

// widestMargin names what puts a target well above its usage and overhead, if anything does.
func widestMargin(d *v1alpha1.Derivation) (name string) {
	var widest int64
	for _, step := range d.Steps {
		if added := step.After - step.Before; margins[step.Name] != "" && added > widest && Significant(step.Before, step.After) {
			name, widest = margins[step.Name], added
		}
	}
	return name
}

var margins = map[v1alpha1.StepName]string{v1alpha1.StepBurst: "the margin for bursts", v1alpha1.StepConfidence: "the margin for a short history"}

var boundSettings = map[v1alpha1.Bound]string{v1alpha1.BoundMin: "minAllowed", v1alpha1.BoundMax: "maxAllowed", v1alpha1.BoundOOMFloor: "the OOM floor"}

// weighInputs replays each changed input twice: as the only one changed, and as the only
// one not. The second finds those that move the size only together.
func weighInputs(was, is sides, old, current *v1alpha1.Derivation) (all []weighed) {
	for i := range is {
		rest := was
		for k, in := range slices.Concat(bundles, inputs) {
			bundled := k < len(bundles)
			if bundled && in.show(&rest[i]) == in.show(&is[i]) || reflect.DeepEqual(rest.with(i, in, is), rest) {
				continue
			}
			if bundled {
				rest = rest.with(i, in, is)
			}
			alone, without := cmp.Or(was.with(i, in, is).run(), old), cmp.Or(is.with(i, in, was).run(), current)
			effect := cmp.Or(alone.Uncapped-old.Uncapped+current.Uncapped-without.Uncapped, alone.Next-old.Next+current.Next-without.Next)
			all = append(all, weighed{
				Factor: in.describe(&was[i], &is[i], i > 0), effect: effect / 2,
				decisive: Significant(old.Next, alone.Next) || Significant(old.Uncapped, alone.Uncapped),
			})
		}
	}
	return all
}

func (in input) describe(was, is *side, followed bool) v1alpha1.Factor {
	f := v1alpha1.Factor{Input: in.kind, Name: in.name}
	if in.kind == v1alpha1.InputUsage {
		if f.Name, f.From, f.To = movedFigure(was, is); followed {
			f.Name = "cpu " + f.Name
		}
		return f
	}
	if f.From, f.To = in.show(was), in.show(is); in.kind == v1alpha1.InputSetting && !strings.HasPrefix(in.name, sourceBlock) {
		f.Name = string(is.resource) + "." + in.name
	}
	return f
}

// shareOut keeps the factors that matter, the largest first, with shares if there are several.
func shareOut(all []weighed, direction int64) (factors []v1alpha1.Factor) {
	var total int64
	for _, w := range all {
		total += max(0, w.effect*direction)
	}
	slices.SortStableFunc(all, func(a, b weighed) int { return cmp.Compare(b.effect*direction, a.effect*direction) })
	shared := 0
	for _, w := range all {
		share := min(100, (size.MulDivDown(max(w.effect, -w.effect), 200, max(total, 1))+1)/2)
		if !w.decisive && share < minShare {
			continue
		}
		if w.SharePercent = int32(share) * int32(cmp.Compare(w.effect*direction, 0)); share > 0 {
			shared++
		}
		factors = append(factors, w.Factor)
	}
	if shared == 1 && factors[0].SharePercent > 0 {
		factors[0].SharePercent = 0
	}
	return factors
}

// StepsLeft counts the changes from a derivation's baseline to its size without the cap.
func StepsLeft(r size.Resource, d *v1alpha1.Derivation) int32 {
	const most = 999
	c, steps := &chain{resource: r, request: requestIn(d)}, int32(1)
	for c.baseline = d.Next; steps < most && Significant(c.baseline, d.Uncapped); steps++ {
		c.baseline = c.capped(d.Uncapped)
	}
	return steps
}

// HoldText says in a few words why a hold applies.
func HoldText(hold v1alpha1.Hold) string { return cmp.Or(holdTexts[hold].short, string(hold)) }
