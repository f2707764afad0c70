package text

import (
	"fmt"
	"strconv"
	"strings"
)

// Integer is any count.
type Integer interface{ ~int | ~int32 | ~int64 }

// Plural counts a regular noun: 1 pod, 2,016 points, 3 policies.
func Plural[N Integer](n N, noun string) string {
	if n != 1 {
		noun = PluralOf(noun)
	}
	return Count(n) + " " + noun
}

// PluralOf returns the plural of a regular noun.
func PluralOf(noun string) string {
	switch {
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay") && !strings.HasSuffix(noun, "ey"):
		return strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s"):
		return noun + "es"
	}
	return noun + "s"
}

// Count groups thousands: 2,016.
func Count[N Integer](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// List joins words as a sentence does, naming at most limit of them:
// "a, b and c", or "a, b and 5 more".
func List(words []string, limit int) string {
	switch {
	case len(words) > limit:
		return fmt.Sprintf("%s and %d more", strings.Join(words[:limit], ", "), len(words)-limit)
	case len(words) < 2:
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Join formats each item, and joins the results.
func Join[T any](items []T, separator string, format func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = format(item)
	}
	return strings.Join(words, separator)
}

// Sentence ends a message with a full stop, unless it has its own ending.
func Sentence(message string) string {
	message = strings.TrimSpace(message)
	if message == "" || strings.ContainsAny(message[len(message)-1:], ".?!") {
		return message
	}
	return message + "."
}

// Shorten cuts a message that is longer than limit bytes, between characters,
// and adds "..." after the cut.
func Shorten(message string, limit int) string {
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "..."
}
