package reach

import (
	"strings"
	"testing"
)

func TestTheUsersCredentialsAreReadAsPeopleSetThem(t *testing.T) {
	type env = map[string]string
	for _, test := range []struct {
		env          env
		lines, fails string
	}{
		{},
		{env: env{TokenVariable: "\ufeffBearer hush\r\n"}, lines: "Authorization: Bearer hush\n"},
		{env: env{UsernameVariable: "me", PasswordVariable: "hush\n"}, lines: "Authorization: Basic bWU6aHVzaA==\n"},
		{env: env{TokenVariable: "hush", HeadersVariable: "A: b:c\r\n\r\n  D:e\n"}, lines: "Authorization: Bearer hush\nA: b:c\nD:e\n"},
		{env: env{TokenVariable: "hush", PasswordVariable: "hush"}, fails: "both a token"},
		{env: env{PasswordVariable: "hush"}, fails: "only one of"},
		{env: env{TokenVariable: "hush\nA: b"}, fails: "line break"},
		{env: env{HeadersVariable: "A: b\nBearer hush"}, fails: "line 2"},
		{env: env{HeadersVariable: "A=hush:c"}, fails: "line 1"},
		{env: env{HeadersVariable: "Host: hush"}, fails: "no Host"},
	} {
		lines, err := usersCredentials(func(name string) string { return test.env[name] })
		if string(lines) != test.lines || (err != nil) != (test.fails != "") ||
			err != nil && (!strings.Contains(err.Error(), test.fails) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%q gave %q, %v", test.env, lines, err)
		}
	}
}
