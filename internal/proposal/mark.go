package proposal

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
)

// Mark is what a pull request remembers about itself, in a comment in its body.
// It outlives the agent and the policy's status.
type Mark struct {
	// Amounts holds the proposed amounts, by a digest of the workload and then of
	// the value's place. Digests keep the comment short.
	Amounts map[string]map[string]int64 `json:"amounts"`
	// Base is a digest of the files as they were before the change.
	Base string `json:"base"`
	// Withdrawn is set when Attune closed the request, and not a person.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Digest is a short hash of some values.
func Digest(length int, values ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", values))
	return hex.EncodeToString(sum[:])[:length]
}

const keyLength, digestLength = 8, 16

func keyOf(w edit.Workload) string { return Digest(keyLength, string(w.Kind), w.Name) }

// MarkOf describes an edit.
func MarkOf(result edit.Result) Mark {
	m := Mark{Amounts: map[string]map[string]int64{}}
	for _, c := range result.Changes {
		key := keyOf(c.Workload)
		if m.Amounts[key] == nil {
			m.Amounts[key] = map[string]int64{}
		}
		m.Amounts[key][Digest(keyLength, c.Container, c.Value())] = c.Amount
	}
	var before []string
	for _, f := range result.Files {
		before = append(before, f.Path, string(f.Before))
	}
	m.Base = Digest(digestLength, before...)
	return m
}

// Fingerprint identifies the proposed amounts.
func (m Mark) Fingerprint() string { return Digest(digestLength, fmt.Sprint(m.Amounts)) }

// Names reports whether the request changes a workload.
func (m Mark) Names(w edit.Workload) bool { return m.Amounts[keyOf(w)] != nil }

// Covers reports whether m proposed, within a tolerance, all that other proposes
// for one workload. A recommendation always varies a little.
func (m Mark) Covers(other Mark, w edit.Workload, tolerance size.Ratio) bool {
	return covers(m.Amounts[keyOf(w)], other.Amounts[keyOf(w)], tolerance)
}

// Matches reports whether two marks propose the same values within a tolerance,
// on the same files.
func (m Mark) Matches(other Mark, tolerance size.Ratio) bool {
	for key, amounts := range other.Amounts {
		if len(m.Amounts[key]) != len(amounts) || !covers(m.Amounts[key], amounts, tolerance) {
			return false
		}
	}
	return m.Base == other.Base && len(m.Amounts) == len(other.Amounts)
}

func covers(was, now map[string]int64, tolerance size.Ratio) bool {
	for key, amount := range now {
		if edit.Differs(was[key], amount, tolerance) {
			return false
		}
	}
	return true
}

// The JSON has no bare <, so a comment that someone left open cannot swallow the mark.
var markComment = regexp.MustCompile(`<!-- attune (\{[^<\n]*\}) -->`)

func (m Mark) comment() string {
	encoded, _ := json.Marshal(m) // maps of strings and integers
	return fmt.Sprintf("<!-- attune %s -->", encoded)
}

// ReadMark finds the mark in a request's body. Without one it is empty.
func ReadMark(body string) Mark {
	var m Mark
	// The last counts, as a file's name could imitate one.
	found := markComment.FindAllStringSubmatch(body, -1)
	if len(found) == 0 || json.Unmarshal([]byte(found[len(found)-1][1]), &m) != nil {
		return Mark{}
	}
	return m
}

// Withdraw rewrites the body of a request that Attune is closing.
func Withdraw(body, why string) string {
	m := ReadMark(body)
	m.Withdrawn = true
	return fmt.Sprintf("**Closed by Attune:** %s.\n\n%s%s", why, markComment.ReplaceAllString(body, ""), m.comment())
}
