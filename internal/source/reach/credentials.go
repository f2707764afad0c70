package reach

import (
	"fmt"
	"strings"
	"unicode"

	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/usage"
)

// The variables that hold the user's own credentials, and so keep them off the command line.
const (
	TokenVariable    = "ATTUNE_PROMETHEUS_TOKEN"
	UsernameVariable = "ATTUNE_PROMETHEUS_USERNAME"
	PasswordVariable = "ATTUNE_PROMETHEUS_PASSWORD"
	// HeadersVariable has a "Name: value" on each line.
	HeadersVariable = "ATTUNE_PROMETHEUS_HEADERS"
)

// usersCredentials reads the variables. No value enters an error.
func usersCredentials(getenv func(string) string) (lines credential.HeaderLines, err error) {
	unusable := func(problem, fix string) (credential.HeaderLines, error) {
		return "", &usage.Error{Cause: usage.CauseConfig, Problem: problem, Fix: fix}
	}
	read := func(name string) string { return credential.Trim([]byte(getenv(name))) }
	switch token, username, password := read(TokenVariable), read(UsernameVariable), read(PasswordVariable); {
	case token != "" && username+password != "":
		return unusable("both a token and a username or password are set", "unset "+TokenVariable+", or "+UsernameVariable+" and "+PasswordVariable)
	case (username == "") != (password == ""):
		return unusable("only one of "+UsernameVariable+" and "+PasswordVariable+" is set", "set both")
	case strings.ContainsFunc(token, unicode.IsControl):
		return unusable(TokenVariable+" has a line break or control character inside", "set it to the token alone")
	case token != "":
		lines = credential.BearerToken(token)
	case username != "":
		lines = credential.Basic(username, password)
	}
	for i, line := range strings.Split(read(HeadersVariable), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		if !found || !credential.IsHeaderName(name) || strings.ContainsFunc(strings.TrimSpace(value), unicode.IsControl) {
			return unusable(fmt.Sprintf("line %d of %s is not a header", i+1, HeadersVariable), `write one "Name: value" on each line, and no Host`)
		}
		lines += credential.HeaderLines(line + "\n")
	}
	return lines, nil
}
