package brake

import (
	"container/list"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// offerTime is how long a workload may wait for a new pod in a place that another such workload wants.
const offerTime = time.Hour

// places hands out the places of the workloads that are on their way down, first come first served.
type places struct {
	of    map[Key]*claim
	limit func(workloads int) int
	wake  func(Key)

	// pools counts the records that are no workload of their own.
	pools int
	// held counts the places in use, and leaving those that were asked back.
	held, leaving int
	// The lists hold claims, oldest first: those that wait to take a place, those that
	// wait to offer a size to new pods, and those that offer one.
	toTake, toOffer, offering list.List
}

// claim is one record's.
type claim struct {
	key    Key
	ofPool bool
	// stored is the place in its status. It holds one from before that is written until after it is cleared.
	stored         v1alpha1.Place
	holds, leaving bool
	since          time.Time

	list    *list.List
	element *list.Element
}

// moveTo puts a claim at the end of a list, unless it is there already. Nil is no list.
func (c *claim) moveTo(to *list.List) {
	if c.list == to {
		return
	}
	if c.list != nil {
		c.list.Remove(c.element)
	}
	if c.list = to; to != nil {
		c.element = to.PushBack(c)
	}
}

func first(l *list.List) *claim {
	c, _ := l.Front().Value.(*claim)
	return c
}

// observe follows a record's stored place. That counts even past the limit, as when a
// deferred resize is applied at last.
func (p *places) observe(key Key, ofPool bool, stored v1alpha1.Place, now time.Time) {
	c := p.of[key]
	if c == nil {
		c = &claim{key: key, ofPool: ofPool}
		if p.of[key] = c; ofPool {
			p.pools++
		}
	}
	if was := c.stored; stored != was {
		if c.stored = stored; stored == "" {
			p.release(c)
		} else {
			p.hold(c, stored, now)
		}
	}
	p.settle(now)
}

func (p *places) forget(key Key, now time.Time) {
	if c := p.of[key]; c != nil {
		p.release(c)
		if delete(p.of, key); c.ofPool {
			p.pools--
		}
		p.settle(now)
	}
}

// claim reports whether a record may have the place that its plan needs, and queues it if
// not. Review is when an offer should be claimed again, since it may then have to give way.
func (p *places) claim(key Key, needs v1alpha1.Place, now time.Time) (granted bool, review time.Time) {
	c := p.of[key]
	if c == nil {
		return needs == "", review
	}
	if c.stored == "" && (needs == "" || c.leaving) {
		p.release(c)
	}
	switch {
	case needs == "":
	case c.holds && c.stored != v1alpha1.PlaceTaken:
		p.hold(c, needs, now)
	case c.holds:
	case needs == v1alpha1.PlaceTaken:
		c.moveTo(&p.toTake)
	default:
		c.moveTo(&p.toOffer)
	}
	if p.settle(now); c.list == &p.offering {
		review = c.since.Add(offerTime)
	}
	return needs == "" || c.holds && !c.leaving, review
}

func (p *places) hold(c *claim, as v1alpha1.Place, now time.Time) {
	if !c.holds {
		c.holds, c.since = true, now
		p.held++
	}
	if as == v1alpha1.PlaceTaken {
		p.setLeaving(c, false)
		c.moveTo(nil)
	} else if !c.leaving {
		c.moveTo(&p.offering)
	}
}

func (p *places) release(c *claim) {
	if c.holds {
		p.held--
	}
	c.holds = false
	p.setLeaving(c, false)
	c.moveTo(nil)
}

func (p *places) setLeaving(c *claim, leaving bool) {
	if leaving && !c.leaving {
		p.leaving++
	} else if !leaving && c.leaving {
		p.leaving--
	}
	c.leaving = leaving
}

// settle gives the free places to those who wait, and asks offers back for the rest.
func (p *places) settle(now time.Time) {
	for p.held < p.limit(len(p.of)-p.pools) && p.toTake.Len()+p.toOffer.Len() > 0 {
		queue, as := &p.toTake, v1alpha1.PlaceTaken
		if queue.Len() == 0 {
			queue, as = &p.toOffer, v1alpha1.PlaceOffered
		}
		c := first(queue)
		p.hold(c, as, now)
		p.wake(c.key)
	}
	for p.offering.Len() > 0 {
		c, wanted := first(&p.offering), p.toTake.Len()
		if now.Sub(c.since) >= offerTime {
			wanted += p.toOffer.Len()
		}
		if p.leaving >= wanted {
			return
		}
		p.setLeaving(c, true)
		c.moveTo(nil)
		p.wake(c.key)
	}
}
