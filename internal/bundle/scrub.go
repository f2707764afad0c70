package bundle

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// cut ends a message, or a part of one, that the agent has shortened.
const cut = "..."

// proseKeys hold sentences, even those of one word.
var proseKeys = []string{"message", "error", "fix", "detail", "problem", "note"}

// isProse tells what may quote a value from the names that readers compare. A query is its author's own text.
func isProse(key, value string) bool {
	return slices.Contains(proseKeys, key) || key != "query" && strings.Contains(value, " ")
}

// names holds the keys and names that stay in a bundle. It would be no use to hide a removed
// value that equals one, as a tenant header often does a namespace's name.
type names map[string]bool

func (n names) collect(node any, key string) {
	switch node := node.(type) {
	case string:
		n[node] = n[node] || !isProse(key, node)
	case []any:
		for _, item := range node {
			n.collect(item, key)
		}
	case tree:
		for name, child := range node {
			n[name] = true
			n.collect(child, name)
		}
	}
}

// scrubber takes the removed values out of prose. It holds them by their first bytes.
type scrubber map[string][]string

func (s secrets) scrubber(public names) scrubber {
	index := scrubber{}
	for value := range s {
		if !public[value] {
			index[value[:minSecretLength]] = append(index[value[:minSecretLength]], value)
		}
	}
	return index
}

// quoted returns how many bytes at the start of a text are a removed value, or all that a cut has left of one.
func (s scrubber) quoted(prose string) (longest int) {
	if len(prose) < minSecretLength {
		return 0
	}
	candidates := s[prose[:minSecretLength]]
	if len(candidates) == 0 {
		return 0
	}
	beforeCut, _, isCut := strings.Cut(prose, cut)
	for _, value := range candidates {
		if strings.HasPrefix(prose, value) {
			longest = max(longest, len(value))
		} else if isCut && strings.HasPrefix(value, beforeCut) {
			longest = max(longest, len(beforeCut))
		}
	}
	return longest
}

func (s scrubber) text(prose string) string {
	var clean strings.Builder
	// Values may overlap, so each position is tried.
	for at, hiddenTo := 0, 0; at < len(prose); at++ {
		if length := s.quoted(prose[at:]); length > 0 {
			if at >= hiddenTo {
				clean.WriteString(Redacted)
			}
			hiddenTo = max(hiddenTo, at+length)
		}
		if at >= hiddenTo {
			clean.WriteByte(prose[at])
		}
	}
	return WithoutCredentials(clean.String())
}

// document scrubs the prose of a JSON document, and of those that its annotations hold.
func (s scrubber) document(data json.RawMessage) (json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	changed := false
	root = editStrings(root, "", func(key, value string) string {
		clean := WithoutCredentials(value)
		if strings.HasPrefix(value, "{") && !slices.Contains(proseKeys, key) && json.Valid([]byte(value)) {
			inner, _ := s.document([]byte(value))
			clean = string(inner)
		} else if isProse(key, value) {
			clean = s.text(value)
		}
		changed = changed || clean != value
		return clean
	})
	if !changed {
		return data, nil
	}
	return json.Marshal(root)
}
