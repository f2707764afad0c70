package policy

import (
	"context"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAWriteThatLostARaceIsStillOwed(t *testing.T) {
	var records schema.GroupResource
	for name, c := range map[string]struct {
		answer             error
		unfinished, failed bool
	}{
		"stored":    {},
		"gone":      {answer: apierrors.NewNotFound(records, "web")},
		"overtaken": {answer: apierrors.NewConflict(records, "web", nil), unfinished: true},
		"refused":   {answer: apierrors.NewForbidden(records, "web", nil), failed: true},
	} {
		unfinished, err := write(t.Context(), []recordWrite{func(context.Context) error { return writeError("patch", c.answer) }})
		if unfinished != c.unfinished || (err != nil) != c.failed {
			t.Errorf("%s: unfinished is %t, and the error %v", name, unfinished, err)
		}
	}
}
