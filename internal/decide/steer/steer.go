// Package steer carries out what people ask for with undo and resume.
package steer

import (
	"strings"
	"time"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// FollowRequests carries out the policy's requests. When another policy has taken the
// workload, those that it carries from earlier days do not count, and an undo holds on.
func FollowRequests(s *goal.Scope) (out plan.Result) {
	// An edit of the policy shows that a person has looked at the reverts.
	s.Change.Forgive(func(old v1alpha1.Rejection) bool { return old.PolicyGeneration != s.Policy.Generation })

	asked := v1alpha1.RequestOrigin{PolicyUID: string(s.Policy.UID), At: max(timeOf(s.Policy.Undo), timeOf(s.Policy.Resume))}
	if last := s.State.LastRequest; last != nil && last.PolicyUID != asked.PolicyUID && asked.At <= last.At {
		return out
	} else if asked.At != "" && (last == nil || asked.At >= last.At) {
		s.State.LastRequest = &asked
	}
	if request := s.Policy.Resume; request != "" && request != s.State.Resumed {
		s.State.Resumed, s.State.Eviction = request, nil
		s.Change.Resume()
		if at, err := time.Parse(time.RFC3339, timeOf(request)); err == nil && strings.HasPrefix(request, v1alpha1.ResumeHarmed) {
			s.Change.RetryHarmedSizes(at)
		}
	}
	switch request := s.Policy.Undo; request {
	case s.State.Undo:
		return out
	case "":
		s.State.Undo = ""
		return s.Change.StartCooldown()
	default:
		s.State.Undo = request
		return undo(s, request)
	}
}

// timeOf returns the time that ends a request. The plugin writes it in UTC, so that times sort as text.
func timeOf(request string) string { return request[strings.LastIndex(request, "@")+1:] }

// undo makes the size that a person asked for the accepted one. The pods then catch
// up with it, and no change opens until the hold ends.
func undo(s *goal.Scope, request string) (out plan.Result) {
	current, open := s.Typical().Present, s.State.Open
	var target v1alpha1.Sizes
	switch to, _, _ := strings.Cut(request, "@"); {
	case to == "template":
		target = s.Managed(s.State.Template)
	case open != nil:
		target = open.From
	case s.State.Accepted != nil:
		target = s.State.Accepted.Previous
	}
	if open != nil {
		current = sparse.Overlay(current, open.To)
		out.Add(s.Change.Count())
		out.Add(s.Change.CutShort(change.Undone))
	}
	if len(target) > 0 {
		out.Add(s.Change.Undo(target, current))
	}
	return out
}
