// Package steer carries out what people ask for with pause, undo and resume. It owns
// State.Paused, Undo, Resumed and LastRequest.
package steer

import (
	"strings"
	"time"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ReadPause notes whether the workload is paused. That stands while its request cannot be read.
func ReadPause(s *goal.Scope) (out plan.Result) {
	if request := s.Snapshot.Request; request.Read() {
		s.State.Paused = request.Value.Paused
	}
	return out
}

// FollowRequests carries out an undo or a resume. It needs no policy and no valid settings.
func FollowRequests(s *goal.Scope) (out plan.Result) {
	if s.Valid {
		// An edit of the policy shows that a person has looked at the reverts.
		s.Change.Forgive(func(old v1alpha1.Rejection) bool { return old.PolicyGeneration != s.Policy.Generation })
	}
	asked, found := newest(s)
	if !found || s.Workload == nil {
		return out
	}
	if last := s.State.LastRequest; asked.At != "" && (last == nil || asked.At >= last.At || !isTime(last.At)) {
		s.State.LastRequest = &asked.RequestOrigin
	}
	if asked.resume != "" && asked.resume != s.State.Resumed {
		s.State.Resumed, s.State.Eviction = asked.resume, nil
		s.Change.Resume()
		if at, err := time.Parse(time.RFC3339, timeOf(asked.resume)); err == nil && strings.HasPrefix(asked.resume, v1alpha1.ResumeHarmed) {
			s.Change.RetryHarmedSizes(at)
		}
	}
	switch asked.undo {
	case s.State.Undo:
		return out
	case "":
		s.State.Undo = ""
		return s.Change.StartCooldown()
	default:
		s.State.Undo = asked.undo
		return undo(s)
	}
}

// requests is what one object asks for: the workload's AttuneRequest, or its policy by annotations.
type requests struct {
	v1alpha1.RequestOrigin

	undo, resume string
}

func requestsOf(origin v1alpha1.RequestOrigin, undo, resume string) requests {
	origin.At = max(timeOf(undo), timeOf(resume))
	return requests{origin, undo, resume}
}

// newest returns the object whose word counts. The one that was last followed keeps it until
// another has a later request. So an undo holds on under another policy or none, and
// what a policy carries from earlier days is not carried out again.
func newest(s *goal.Scope) (_ requests, found bool) {
	spec := s.Snapshot.Request.Value
	own := requestsOf(v1alpha1.RequestOrigin{OnWorkload: true}, spec.Undo.String(), spec.Resume.String())
	policy := requestsOf(v1alpha1.RequestOrigin{PolicyUID: string(s.Policy.UID)}, s.Policy.Undo, s.Policy.Resume)
	last := s.State.LastRequest
	if last == nil {
		last = &v1alpha1.RequestOrigin{PolicyUID: policy.PolicyUID}
	}
	switch {
	case last.OnWorkload && policy.At > max(last.At, own.At):
		return policy, true
	case last.OnWorkload:
		return own, s.Snapshot.Request.Read()
	case own.At != "" && own.At >= policy.At && (own.At > last.At || !isTime(last.At)):
		return own, true
	default:
		return policy, s.Policy.Annotated && (last.PolicyUID == policy.PolicyUID || policy.At > last.At)
	}
}

// timeOf returns the time that ends a request. It is written in UTC, so that times sort as text.
func timeOf(request string) string { return request[strings.LastIndex(request, "@")+1:] }

func isTime(text string) bool {
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}
