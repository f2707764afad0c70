package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// secrets collects the values that were removed, since a message may quote one.
type secrets map[string]bool

// Shorter values, such as "true", would match ordinary words.
const minSecretLength = 6

var (
	addressInText = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://[^\s"'<>]*[^\s"'<>.,;:)]`)
	// proseKeys hold sentences. Other strings are names that readers compare.
	proseKeys = []string{"message", "error", "fix", "detail", "problem", "note"}
)

// WithoutCredentials removes the user, password and query values from each
// address in a text.
func WithoutCredentials(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return addressInText.ReplaceAllStringFunc(text, secrets{}.redactAddress)
}

func (s secrets) remember(value any) {
	text, _ := value.(string)
	// "Bearer x" may be quoted whole, or by its second word.
	_, token, _ := strings.Cut(text, " ")
	for _, secret := range []string{text, token} {
		if len(secret) >= minSecretLength && secret != Redacted {
			s[secret] = true
		}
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

// scrubber removes the collected values from the prose of JSON documents.
type scrubber struct {
	values   []string
	replacer *strings.Replacer
}

// scrubber spares the public names: a tenant header often holds a namespace's.
func (s secrets) scrubber(public map[string]bool) scrubber {
	values := slices.DeleteFunc(slices.Collect(maps.Keys(s)), func(value string) bool { return public[value] })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, Redacted)
	}
	return scrubber{values, strings.NewReplacer(pairs...)}
}

func (s scrubber) mentioned(data json.RawMessage) bool {
	return slices.ContainsFunc(s.values, func(value string) bool {
		quoted, err := json.Marshal(value)
		return err != nil || bytes.Contains(data, quoted[1:len(quoted)-1])
	})
}

func (s scrubber) scrub(data json.RawMessage) (json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	return json.Marshal(editStrings(root, "", func(key, text string) string {
		if slices.Contains(proseKeys, key) {
			text = s.replacer.Replace(text)
		}
		return WithoutCredentials(text)
	}))
}
