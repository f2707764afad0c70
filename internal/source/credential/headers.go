package credential

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// The keys of a Secret for basic authentication, as in Kubernetes' own type.
const (
	UsernameKey = "username"
	PasswordKey = "password"
)

// HeaderLines holds headers, a "Name: value" to a line. Unlike a map, it can be
// compared with one that a server has refused.
type HeaderLines string

// Basic returns the header of basic authentication.
func Basic(username, password string) HeaderLines {
	return HeaderLines("Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password)) + "\n")
}

// BearerToken returns the header for a token.
func BearerToken(token string) HeaderLines {
	return HeaderLines("Authorization: " + asBearer(token) + "\n")
}

// asBearer also takes the header's whole value, which people often store.
func asBearer(token string) string {
	return "Bearer " + strings.TrimSpace(strings.TrimPrefix(token, "Bearer "))
}

// WithHeaders returns a transport that sends the headers.
func WithHeaders(next http.RoundTripper, lines *Cached[HeaderLines]) http.RoundTripper {
	return Headers(next, lines, func(header http.Header, lines HeaderLines) {
		for line := range strings.Lines(string(lines)) {
			name, value, _ := strings.Cut(line, ":")
			header.Set(name, strings.TrimSpace(value))
		}
	})
}

// BasicAuth returns the header for the Secret's username and password.
func (s Secret) BasicAuth() (HeaderLines, error) {
	var values []string
	for _, key := range []string{UsernameKey, PasswordKey} {
		if _, present := s.data[key]; !present {
			return "", unusable(fmt.Sprintf("reading secret %s: it has no key %q", s.name, key), "give it the keys username and password", nil)
		}
		value, err := s.Token(key)
		if err != nil {
			return "", err
		}
		values = append(values, value)
	}
	return Basic(values[0], values[1]), nil
}

// Headers returns a header for each of the Secret's keys.
func (s Secret) Headers() (HeaderLines, error) {
	reading := fmt.Sprintf("reading secret %s: ", s.name)
	if len(s.data) == 0 {
		return "", unusable(reading+"it has no keys", "add one for each header, such as Authorization", nil)
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.data)) {
		if !IsHeaderName(name) {
			return "", unusable(fmt.Sprintf("%skey %q is not a header that may carry a credential", reading, name), "remove it; a Host header goes in headers", nil)
		}
		value, err := s.Token(name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&lines, "%s: %s\n", name, value)
	}
	return HeaderLines(lines.String()), nil
}

// IsHeaderName leaves out Host, which would choose the server that gets the others.
func IsHeaderName(name string) bool {
	return httpguts.ValidHeaderFieldName(name) && !strings.EqualFold(name, "Host")
}
