package bundle

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/text"
)

// secrets collects the values that were removed, since a message may quote one.
type secrets map[string]bool

// Shorter values, such as "true", would match ordinary words.
const minSecretLength = 6

var (
	addressInText = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://[^\s"'<>]*[^\s"'<>.,;:)]`)
	word          = regexp.MustCompile(`[^\s"'=,;]+`)
	plainWord     = regexp.MustCompile(`^-*[A-Za-z][a-z]*$`)
	// referenceKeys hold the name of an object, a field or a choice, and never a credential.
	referenceKeys = []string{
		"name", "key", "secretName", "claimName", "containerName", "fieldPath", "apiVersion", "resource",
		"medium", "type", "scheme", "protocol", "imagePullPolicy", "terminationMessagePolicy",
	}
)

// WithoutCredentials removes the user, password and query values from each
// address in a text.
func WithoutCredentials(prose string) string {
	if !strings.Contains(prose, "://") {
		return prose
	}
	return addressInText.ReplaceAllStringFunc(prose, secrets{}.redactAddress)
}

// remember keeps a value in each form in which a message may quote it.
func (s secrets) remember(value string) {
	quoted := strconv.Quote(value)
	s.add(value, text.Clean(value), quoted[1:len(quoted)-1])
	// "Bearer x" and "--token=x" may be quoted by their second part, and a script by any word that is not language.
	if at := strings.IndexAny(value, " ="); at >= 0 {
		s.add(value[at+1:])
	}
	s.add(slices.DeleteFunc(word.FindAllString(value, -1), plainWord.MatchString)...)
}

func (s secrets) add(values ...string) {
	for _, value := range values {
		if len(value) >= minSecretLength && value != Redacted {
			s[value] = true
		}
	}
}

// rememberAll remembers each value below a node.
func (s secrets) rememberAll(node any) {
	editStrings(node, "", func(key, value string) string {
		if !slices.Contains(referenceKeys, key) {
			s.remember(value)
		}
		return value
	})
}

// remove deletes fields, and remembers what they held.
func (s secrets) remove(parent tree, keys ...string) {
	for _, key := range keys {
		s.rememberAll(parent[key])
		delete(parent, key)
	}
}

// redactAddress does not parse the address as a URL, because a password with an
// unescaped character is just what makes that fail.
func (s secrets) redactAddress(address string) string {
	scheme, rest := "", address
	if at := strings.Index(address, "://"); at >= 0 && !strings.ContainsAny(address[:at], ":@/?") {
		scheme, rest = address[:at+3], address[at+3:]
	}
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user := rest[:at]
		if query := strings.Index(user, "?"); query >= 0 && strings.Contains(user[query:], "=") {
			// The sign may as well be in a query value, so neither side is safe to keep.
			return scheme + Redacted
		}
		_, password, _ := strings.Cut(user, ":")
		s.remember(user)
		s.remember(password)
		scheme, rest = scheme+Redacted+"@", rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "#")
	path, query, found := strings.Cut(rest, "?")
	if !found {
		return scheme + path
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		name, value, named := strings.Cut(pair, "=")
		s.remember(value)
		if pairs[i] = Redacted; named {
			pairs[i] = name + "=" + Redacted
		}
	}
	return scheme + path + "?" + strings.Join(pairs, "&")
}
