package refusal

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestAMessageLosesAddressesAndCredentials(t *testing.T) {
	for message, want := range map[string]string{
		`failed calling webhook: Post "https://u:p@hook.svc:443/v?t=1": dial tcp 10.1.2.3:443: refused`: `failed calling webhook: Post "...": dial tcp ...: refused`,
		"bad value (*v1.Pod)(0xc000123456) in 0b0e7c5e-1f3a-4c1b-9d7e-0123456789ab":                     "bad value (*v1.Pod)(...) in ...",
		"read [fd00::1]:443, sent Bearer abc.def and token=s3cret":                                      "read ..., sent ... and ...",
		"exceeded quota: cpu, requested: requests.cpu=1500m,\nlimited: 1.5":                             "exceeded quota: cpu, requested: requests.cpu=1500m, limited: 1.5",
		strings.Repeat("x", 5000): strings.Repeat("x", maxMessage) + "...",
	} {
		if got := Message(apierrors.NewBadRequest(message)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
