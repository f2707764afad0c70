package usage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/text"
)

// The alphabets of generated names. They are negative, so that each stands where a character could.
const (
	digits rune = -1 - iota
	minuteStarts
	hashChars
	randomChars
)

// The classes write two of them in RE2.
const hashClass, randomClass = "[4-9bcdf]", "[24-9bcdfghj-np-tvwxz]"

var alphabets = map[rune]struct{ chars, class string }{
	digits: {"0123456789", "[0-9]"}, minuteStarts: {"123", "[123]"},
	hashChars: {"456789bcdf", hashClass}, randomChars: {"2456789bcdfghjklmnpqrstvwxz", randomClass},
}

// The API server cuts a generateName to maxGenerateName characters, and then
// adds randomLength more.
const maxGenerateName, randomLength = 58, 5

// form is a set of names of one length: for each position, a character or an
// alphabet. Forms can be cut and compared, which regular expressions cannot.
type form []rune

func literal(name string) form { return form(name) }

func (f form) then(chars rune, count int) form {
	longer := append(make(form, 0, len(f)+count), f...)
	for range count {
		longer = append(longer, chars)
	}
	return longer
}

func (f form) cut(length int) form { return f[:min(len(f), length)] }

// generated gives the names that the API server makes of a generateName.
func generated(base form) form { return base.cut(maxGenerateName).then(randomChars, randomLength) }

func (f form) overlaps(other form) bool {
	return slices.EqualFunc(f, other, func(a, b rune) bool {
		return a == b || min(a, b) < 0 && strings.ContainsAny(charsOf(a), charsOf(b))
	})
}

func charsOf(position rune) string { return cmp.Or(alphabets[position].chars, string(position)) }

// commonPrefix returns the literal text that all the forms start with.
func commonPrefix(forms []form) string {
	var prefix strings.Builder
	for i, chars := range forms[0] {
		if chars < 0 || slices.ContainsFunc(forms, func(f form) bool { return i >= len(f) || f[i] != chars }) {
			break
		}
		prefix.WriteRune(chars)
	}
	return prefix.String()
}

// run is a stretch of positions with one alphabet, and the range of its length.
type run struct {
	chars          rune
	minLen, maxLen int
}

// expression writes the forms in RE2, without their first skip positions.
func expression(forms []form, skip int) string {
	var choices [][]run
	for _, f := range forms {
		runs := f[skip:].runs()
		if !slices.ContainsFunc(choices, func(choice []run) bool { return absorb(choice, runs) }) {
			choices = append(choices, runs)
		}
	}
	either := text.Join(choices, "|", func(choice []run) string { return text.Join(choice, "", run.String) })
	if len(choices) == 1 {
		return either
	}
	return "(?:" + either + ")"
}

func (f form) runs() []run {
	var runs []run
	for _, chars := range f {
		if len(runs) == 0 || runs[len(runs)-1].chars != chars {
			runs = append(runs, run{chars: chars})
		}
		runs[len(runs)-1].minLen++
		runs[len(runs)-1].maxLen++
	}
	return runs
}

// absorb widens choice to cover runs, if that adds no other name.
func absorb(choice, runs []run) bool {
	if len(choice) != len(runs) {
		return false
	}
	differing := -1
	for i, r := range runs {
		if r == choice[i] {
			continue
		}
		if differing >= 0 || r.chars != choice[i].chars || r.minLen < choice[i].minLen || r.maxLen > choice[i].maxLen+1 {
			return false
		}
		differing = i
	}
	if differing >= 0 {
		choice[differing].maxLen = max(choice[differing].maxLen, runs[differing].maxLen)
	}
	return true
}

func (r run) String() string {
	switch class := cmp.Or(alphabets[r.chars].class, regexp.QuoteMeta(string(r.chars))); {
	case r.maxLen == 1:
		return class
	case r.minLen == r.maxLen:
		return class + "{" + strconv.Itoa(r.maxLen) + "}"
	default:
		return class + "{" + strconv.Itoa(r.minLen) + "," + strconv.Itoa(r.maxLen) + "}"
	}
}

func digitsIn(n int32) int { return len(strconv.Itoa(int(max(n, 0)))) }
