// Package refusal sorts the API server's errors, and turns them into text that is fit to store.
package refusal

import (
	"errors"
	"net/http"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/internal/text"
)

const maxMessage = 400

// varying matches what a refusal may hold that is secret, or new each time.
var varying = regexp.MustCompile(`(?i)0x[0-9a-f]{6,}` +
	`|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b` +
	`|\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b|\[[0-9a-f]*:[0-9a-f:]+\](:\d+)?` +
	`|https?://[^\s"']+|\bbearer\s+\S+|\b(token|password|secret|key)=\S+`)

// Message is short, and holds no address or credential.
func Message(err error) string {
	if meta.IsNoMatchError(err) {
		return "the kind's CRD is not installed"
	}
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return "the API server did not answer"
	}
	return text.Shorten(varying.ReplaceAllString(text.Clean(status.Status().Message), "..."), maxMessage)
}

// Certain reports whether the API server certainly did not make the write.
func Certain(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code >= http.StatusBadRequest && status.Status().Code < http.StatusInternalServerError
}

// LostRace reports whether a write lost to a newer edit or a deletion.
func LostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }
