package ledger

import (
	"cmp"
	"math"
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// maxChanges bounds the changes that wait for a write, for one workload.
const maxChanges = 64

// Workload says whose an entry is.
type Workload struct {
	Record, Name, Policy string
	Kind                 v1alpha1.WorkloadKind
	// Labels is nil where they are not known.
	Labels map[string]string
}

// Change is a rate from a time on.
type Change struct {
	At   time.Time
	Rate Rates
	// Found is set on the first rate that an agent saw, which may have begun earlier.
	Found bool
}

// Account is a workload's changes of rate, oldest first. The first may be stored already.
type Account struct {
	Workload

	Changes []Change
	// Ended is set if the record went with the last change.
	Ended bool
}

// Journal holds the changes of one namespace until they are stored. Its zero value is ready.
type Journal struct {
	accounts map[string]*account
	// rate is that of all accounts, and counted what they have come to by countedAt.
	rate      figures
	counted   Amounts
	countedAt time.Time
	resized   bool
}

type account struct {
	Account

	// unstored is set while the book lacks a change. A workload that the agent never resized has none.
	unstored bool
	resized  bool
}

// Note takes a workload's rate at a time.
func (j *Journal) Note(w Workload, rate Rates, now time.Time) {
	a := j.accounts[w.Record]
	if a == nil {
		if j.accounts == nil {
			j.accounts = map[string]*account{}
		}
		a = &account{}
		j.accounts[w.Record] = a
	}
	a.unstored = a.unstored || a.Ended
	if rate != (Rates{}) {
		a.resized, j.resized = true, true
	}
	if w.Policy = cmp.Or(w.Policy, a.Policy); !a.resized {
		// Most workloads have no entry, and their labels would only take up memory.
		w.Labels = nil
	} else if w.Labels == nil {
		w.Labels = a.Labels
	}
	a.Workload, a.Ended = w, false
	j.change(a, rate, now)
}

// End says that a record is gone.
func (j *Journal) End(record string, now time.Time) {
	a := j.accounts[record]
	switch {
	case a == nil || a.Ended:
	case !a.resized:
		delete(j.accounts, record)
	default:
		j.change(a, Rates{}, now)
		a.Ended, a.unstored = true, true
	}
}

func (j *Journal) change(a *account, rate Rates, now time.Time) {
	next, last := Change{At: now.Truncate(time.Second), Rate: rate, Found: len(a.Changes) == 0}, Change{}
	if !next.Found {
		if last = a.Changes[len(a.Changes)-1]; last.Rate == rate {
			return
		}
	}
	j.counted, j.countedAt = j.Counted(now), later(now, j.countedAt)
	for i, was := range figuresOf(last.Rate) {
		j.rate[i] += figuresOf(rate)[i] - was
	}
	a.unstored = a.resized
	if !next.Found && !next.At.After(last.At) {
		a.Changes[len(a.Changes)-1].Rate = rate
	} else if a.Changes = append(a.Changes, next); len(a.Changes) > maxChanges {
		a.Changes = averageShortest(a.Changes)
	}
}

// averageShortest replaces the two shortest neighbours by their mean, which keeps the total.
func averageShortest(changes []Change) []Change {
	seconds := func(from, to int) int64 { return changes[to].At.Unix() - changes[from].At.Unix() }
	at := 1
	for i := at; i+2 < len(changes); i++ {
		if seconds(i, i+2) < seconds(at, at+2) {
			at = i
		}
	}
	mean, second, length := figuresOf(changes[at].Rate), figuresOf(changes[at+1].Rate), seconds(at, at+2)
	for i := range mean {
		mean[i] += int64(math.RoundToEven(float64(second[i]-mean[i]) * float64(seconds(at+1, at+2)) / float64(length)))
	}
	changes[at].Rate = mean.rates()
	return slices.Delete(changes, at+1, at+2)
}

// Counted returns all that the journal's rates have come to, stored or not.
func (j *Journal) Counted(now time.Time) Amounts {
	total := j.counted
	if j.rate != (figures{}) && now.After(j.countedAt) {
		total.Add(Over(j.rate.rates(), now.Sub(j.countedAt)))
	}
	return total
}

// Resized reports whether any of its workloads has had a rate.
func (j *Journal) Resized() bool { return j.resized }

// Empty reports whether it has no workload.
func (j *Journal) Empty() bool { return len(j.accounts) == 0 }

// Unstored reports whether a change waits for a write.
func (j *Journal) Unstored() bool {
	for _, a := range j.accounts {
		if a.unstored {
			return true
		}
	}
	return false
}

// Accounts returns the changes before now's second, in which there may be more, by record.
func (j *Journal) Accounts(now time.Time) (accounts []Account) {
	for _, a := range j.accounts {
		if n := a.before(now); n > 0 {
			accounts = append(accounts, Account{Workload: a.Workload, Changes: slices.Clone(a.Changes[:n]), Ended: a.Ended && n == len(a.Changes)})
		}
	}
	slices.SortFunc(accounts, func(a, b Account) int { return cmp.Compare(a.Record, b.Record) })
	return accounts
}

func (a *account) before(now time.Time) int {
	n, _ := slices.BinarySearchFunc(a.Changes, now.Truncate(time.Second), func(c Change, t time.Time) int { return c.At.Compare(t) })
	return n
}

// Stored forgets changes that Accounts returned, once the book has them.
func (j *Journal) Stored(accounts []Account) {
	for i := range accounts {
		stored := &accounts[i]
		a := j.accounts[stored.Record]
		if a == nil {
			continue
		}
		if n := a.before(stored.Changes[len(stored.Changes)-1].At.Add(time.Second)); n > 0 {
			a.Changes = slices.Clone(a.Changes[n-1:])
			a.Changes[0].Found = false
			a.unstored = len(a.Changes) > 1 || a.Ended != stored.Ended
		}
		if a.Ended && !a.unstored {
			delete(j.accounts, stored.Record)
		}
	}
}

// Abandon forgets the deleted workloads whose last change is from before a time. It bounds
// the memory of an agent that cannot write.
func (j *Journal) Abandon(before time.Time) {
	for record, a := range j.accounts {
		if a.Ended && a.Changes[len(a.Changes)-1].At.Before(before) {
			delete(j.accounts, record)
		}
	}
}
