package clients_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"attune.io/attune/test/forgetest"
)

func TestAForgeThatRepeatsTheTokenDoesNotPutItInTheLog(t *testing.T) {
	t.Parallel()
	for _, provider := range forgetest.Providers {
		repository := forgetest.New(t, provider, forgetest.Files{"README.md": "shop"})
		client := repository.Client(t)
		// The longer padding leaves only the token's start within the excerpt.
		for _, padding := range []int{0, 490} {
			repository.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				w.WriteHeader(http.StatusBadRequest)
				fmt.Fprint(w, "bad:", strings.Repeat(".", padding), r.Header.Get("Authorization"), r.Header.Get("Private-Token"))
			})
			_, err := client.Head(t.Context(), "main")
			if logged := fmt.Sprint(err, errors.Unwrap(err)); !strings.Contains(logged, "bad:") || strings.Contains(logged, repository.Token[:10]) {
				t.Errorf("%s: %s", provider, logged)
			}
		}
		repository.Intercept(nil)
	}
}
