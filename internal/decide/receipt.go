package decide

import (
	"slices"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// chooseReceipt keeps the stored evidence for as long as the new would make no
// difference, so that a settled workload costs one write per cooldown.
func (p *pass) chooseReceipt(names []string, baseline v1alpha1.Sizes) *v1alpha1.Receipt {
	input := recommend.Input{Settings: p.settings}
	for _, name := range names {
		input.Containers = append(input.Containers, recommend.Container{
			Name: name, Baseline: baseline[name], OOMFloor: int64(p.floor(name).Request), Raised: p.raised(name),
		})
	}
	compute := func(evidence *v1alpha1.Evidence) *v1alpha1.Receipt {
		input.Evidence = evidence
		return new(recommend.Draft(input))
	}
	var kept *v1alpha1.Receipt
	if stored := p.status.Receipt; stored != nil {
		kept = compute(&stored.Evidence)
		recommend.Seal(kept, stored)
	}
	if p.Measured == nil {
		return kept
	}
	p.status.Measurement = p.Measured.Measurement
	switch {
	case p.Measured.State == v1alpha1.MeasurementAmbiguous:
		return nil
	case p.Measured.State == v1alpha1.MeasurementUnavailable && p.Measured.Evidence == nil:
		return kept
	case p.Measured.Evidence == nil:
		return nil
	}
	if fresh := compute(p.Measured.Evidence); kept == nil || p.worthStoring(kept, fresh, names) {
		recommend.Seal(fresh, nil)
		return fresh
	}
	return kept
}

func (p *pass) worthStoring(kept, fresh *v1alpha1.Receipt, names []string) bool {
	was, is := &kept.Evidence, &fresh.Evidence
	progress := recommend.Progress(was, p.settings, names)
	switch {
	case is.Query.End.Sub(was.Query.End.Time).Abs() >= p.settings.Update.Cooldown,
		!sameQuestion(was.Query, is.Query),
		was.Partial != is.Partial, was.Capped != is.Capped, !slices.Equal(was.Warnings, is.Warnings),
		progress.Collected < progress.Required && progress != recommend.Progress(is, p.settings, names):
		return true
	}
	return !slices.EqualFunc(kept.Containers, fresh.Containers, func(a, b v1alpha1.ContainerReceipt) bool {
		return a.Name == b.Name && sameResult(a.CPU, b.CPU) && sameResult(a.Memory, b.Memory)
	}) || p.limitPeakRose(was, is)
}

func sameQuestion(a, b v1alpha1.Query) bool {
	return a.Backend == b.Backend && a.Address == b.Address && a.CPU == b.CPU && a.Memory == b.Memory &&
		a.StepSeconds == b.StepSeconds && a.End.Sub(a.Start.Time) == b.End.Sub(b.Start.Time)
}

func sameResult(a, b *v1alpha1.Derivation) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Next == b.Next && !far(a.Uncapped, b.Uncapped) && slices.Equal(a.Holds, b.Holds)
}

// limitPeakRose reports whether a controlled limit's floor has gone up.
func (p *pass) limitPeakRose(was, is *v1alpha1.Evidence) bool {
	for _, c := range is.Containers {
		for _, r := range size.Resources {
			now, before := recommend.UsageOf(is, c.Name, r), recommend.UsageOf(was, c.Name, r)
			if now != nil && before != nil && now.AnyPodPeak() > before.AnyPodPeak() && p.controlsLimit(c.Name, r) {
				return true
			}
		}
	}
	return false
}

func derived(receipt *v1alpha1.Receipt) bool {
	return receipt != nil && slices.ContainsFunc(receipt.Containers, func(c v1alpha1.ContainerReceipt) bool {
		return c.CPU != nil || c.Memory != nil
	})
}

func nextOf(d *v1alpha1.Derivation) int64 { return d.Next }

func targetOf(d *v1alpha1.Derivation) int64 { return d.Target }

func uncappedOf(d *v1alpha1.Derivation) int64 { return d.Uncapped }

// results returns one of the receipt's results as wanted requests.
func (p *pass) results(result func(*v1alpha1.Derivation) int64) v1alpha1.Sizes {
	want := v1alpha1.Sizes{}
	if p.status.Receipt == nil {
		return want
	}
	for _, c := range p.status.Receipt.Containers {
		if c.CPU != nil {
			set(want, c.Name, size.CPU, result(c.CPU), 0)
		}
		if c.Memory != nil {
			set(want, c.Name, size.Memory, result(c.Memory), 0)
		}
	}
	return want
}

// targets is results(targetOf), made once per receipt rather than once per pod.
func (p *pass) targets() v1alpha1.Sizes {
	if p.targetsOf != p.status.Receipt {
		p.targetSizes, p.targetsOf = p.results(targetOf), p.status.Receipt
	}
	return p.targetSizes
}
