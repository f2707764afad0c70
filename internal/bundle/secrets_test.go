package bundle

import (
	"strings"
	"testing"
)

func FuzzAnAddressLosesItsPasswordAndQueryValue(f *testing.F) {
	f.Add("me", "p@ss/w:rd", "/api/v1", "a=b")
	f.Add("", "?x=", "/a@b", "@")
	f.Add("a#b", "://", "", "")
	f.Fuzz(func(t *testing.T, user, password, path, value string) {
		const secret = "hush"
		if strings.Contains(path, secret) || strings.ContainsAny(value, "&") {
			return // a path and the names in a query are kept
		}
		address := "https://" + user + ":" + password + secret + "@host/" + path + "?token=" + value + secret
		if got := (secrets{}).redactAddress(address); strings.Contains(got, secret) {
			t.Errorf("%q becomes %q", address, got)
		}
	})
}
