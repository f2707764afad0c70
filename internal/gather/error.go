package gather

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ReadError is a failed read, in words that do not vary between attempts.
// apierrors.IsNotFound, IsForbidden and meta.IsNoMatchError see through it.
type ReadError struct {
	// Action completes "cannot".
	Action string
	Err    error
}

func (e *ReadError) Error() string {
	cause := "the API server did not give an answer"
	switch {
	case meta.IsNoMatchError(e.Err):
		cause = "the CRD is not installed"
	case apierrors.IsForbidden(e.Err):
		cause = "forbidden"
	case apierrors.IsUnauthorized(e.Err):
		cause = "not authenticated"
	case apierrors.IsNotFound(e.Err):
		cause = "not found"
	}
	return "cannot " + e.Action + ": " + cause
}

func (e *ReadError) Unwrap() error { return e.Err }

// noMatchIfNotFound is for lists, which are not found only once a CRD is gone.
func noMatchIfNotFound(plural string, err error) error {
	if apierrors.IsNotFound(err) {
		return &meta.NoResourceMatchError{PartialResource: schema.GroupVersionResource{Resource: plural}}
	}
	return err
}
