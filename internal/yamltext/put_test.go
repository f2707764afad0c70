package yamltext

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func put(text string, path Path, value string) (string, error) {
	f, err := Read([]byte(text))
	if err != nil {
		return text, err
	}
	err = f.Documents[len(f.Documents)-1].Put(path, String(value))
	return string(f.Bytes()), err
}

func mustPath(t *testing.T, text string) Path {
	t.Helper()
	path, err := ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPutKeepsEverythingElse(t *testing.T) {
	for _, tc := range []struct{ name, in, path, want string }{
		{"plain", "a:\n  b:   1   # why\nc: 1\n", "a.b", "a:\n  b:   5m   # why\nc: 1\n"},
		{"double quotes", `a: "1" # "x"`, "a", `a: "5m" # "x"`},
		{"single quotes", "a: 'it''s'\n", "a", "a: '5m'\n"},
		{"tag and unused anchor", "a: !!str &x 1\n", "a", "a: !!str &x 5m\n"},
		{"after wide characters", "{é: '日本😀', a: 1}", "a", "{é: '日本😀', a: 5m}"},
		{"after a line separator", "x: \"a\u2028 b\"\na: 1\n", "a", "x: \"a\u2028 b\"\na: 5m\n"},
		{"value on the next line", "a:\n  1\n", "a", "a:\n  5m\n"},
		{"empty value", "a: # none\nb: 1\n", "a", "a: 5m # none\nb: 1\n"},
		{"null", "a: ~\n", "a", "a: 5m\n"},
		{"missing block", "a:\n    x: 1\n# about b\nb: 1\n", "a.r.c", "a:\n    x: 1\n    r:\n        c: 5m\n# about b\nb: 1\n"},
		{"after a list at the key's indent", "- name: x\n  args:\n  - a\n\n- name: y\n", "[name=x].r", "- name: x\n  args:\n  - a\n  r: 5m\n\n- name: y\n"},
		{"empty map", "r: {} # none\n  # limits:\nb: 1\n", "r.q.c", "r: # none\n  q:\n    c: 5m\n  # limits:\nb: 1\n"},
		{"empty key", "r:\nb: 1", "r.c", "r:\n  c: 5m\nb: 1"},
		{"null map", "r: null\n", "r.c", "r:\n  c: 5m\n"},
		{"no final newline", "a: 1", "b.c", "a: 1\nb:\n  c: 5m"},
		{"string without a final newline", "a: 1\ns: |\n  text", "b", "a: 1\nb: 5m\ns: |\n  text"},
		{"string that keeps blank lines", "s: |+\n  text\n\n", "b", "b: 5m\ns: |+\n  text\n\n"},
		{"CRLF and a mark", "\ufeffa: 1\r\n", "b.c", "\ufeffa: 1\r\nb:\r\n  c: 5m\r\n"},
		{"bare CR", "x: 1\r---\ra: 1\r", "b", "x: 1\r---\ra: 1\rb: 5m\r"},
		{"flow", "r: {q: {m: 1Gi}} # x\n", "r.q.c", "r: {q: {m: 1Gi, c: 5m}} # x\n"},
		{"flow with a last comma", "r: { a: [1, 2], }\n", "r.c.d", "r: { a: [1, 2], c: {d: 5m}, }\n"},
		{"flow on lines with comments", "r: {\n  a: 1 # one\n}\n", "r.c", "r: {\n  c: 5m,\n  a: 1 # one\n}\n"},
		{"empty flow in flow", "{r: {}}", "r.c", "{r: {c: 5m}}"},
		{"JSON number", `{"a":1}`, "a", `{"a":"5m"}`},
		{"JSON escapes", `{"x": "\ud83d\uDE00\u00e9", "a": 1}`, "a", `{"x": "\ud83d\uDE00\u00e9", "a": "5m"}`},
		{"JSON slash", `{"x": "a\/b", "a": 1}`, "a", `{"x": "a\/b", "a": "5m"}`},
		{"JSON slash in the last value", `{"r": {"x": "a\/b\\/"}}`, "r.c", `{"r": {"x": "a\/b\\/", "c": "5m"}}`},
		{"JSON with tabs", "{\n\t\"a\": {}\n}\n", "r.c", "{\n\t\"a\": {},\n\t\"r\": {\n\t\t\"c\": \"5m\"\n\t}\n}\n"},
		{"JSON empty map", "{\n \"r\": {}\n}", "r.c", "{\n \"r\": {\n  \"c\": \"5m\"\n }\n}"},
		{"empty file", "", "r.c", "r:\n  c: 5m\n"},
		{"only comments", "---\n# none", "r", "---\n# none\nr: 5m\n"},
		{"new named item", "l:\n  - name: a\nz: 1\n", "l[name=no].c", "l:\n  - name: a\n  - name: \"no\"\n    c: 5m\nz: 1\n"},
		{"beside a merge key", "b: &b {x: 1}\na:\n  <<: *b\n", "a.c", "b: &b {x: 1}\na:\n  <<: *b\n  c: 5m\n"},
		{"anchor whose user overrides the value", "b: &b {c: 1}\na: {<<: *b, c: 2}\n", "b.c", "b: &b {c: 5m}\na: {<<: *b, c: 2}\n"},
		{"after a broken document", "a: [\n---\n---\na: 1\n...\n", "a", "a: [\n---\n---\na: 5m\n...\n"},
		{"key with a dot", "a.b: 1\n", `a\.b`, "a.b: 5m\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := put(tc.in, mustPath(t, tc.path), "5m")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPutInsideAString(t *testing.T) {
	path := Path{Key("v"), Inside(0), Key("r"), Key("c")}
	for in, want := range map[string]string{
		"v: |\n  # why\n  r:\n    c: 1\n\n  x: 1\nz: 1\n": "v: |\n  # why\n  r:\n    c: 5m\n\n  x: 1\nz: 1\n",
		"v: |- # note\r\n    x: 1\r\nz: 1":                "v: |- # note\r\n    x: 1\r\n    r:\r\n      c: 5m\r\nz: 1",
		"v: |\n\n  r: {}\n":                               "v: |\n\n  r:\n    c: 5m\n",
		"v: |\n  x: 1":                                    "v: |\n  x: 1\n  r:\n    c: 5m",
	} {
		if got, err := put(in, path, "5m"); err != nil || got != want {
			t.Errorf("%q gave %q, %v; want %q", in, got, err, want)
		}
	}
	if _, err := put(`v: "r:\n  c: 1"`, path, "5m"); !errors.Is(err, ErrLayout) {
		t.Errorf("a quoted string gave %v", err)
	}
}

func TestPutKeepsUTF16(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		wide := func(text string) string {
			var out []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
				out = order.AppendUint16(out, unit)
			}
			return string(out)
		}
		if got, err := put(wide("# 😀\r\na: 1\r\n"), Keys("a"), "5m"); err != nil || got != wide("# 😀\r\na: 5m\r\n") {
			t.Errorf("%v gave %q, %v", order, got, err)
		}
	}
}

// aliasBomb has ten levels of nine aliases each: 9^10 values.
func aliasBomb() string {
	text := []byte("a0: &a0 [x]\n")
	for i := 1; i <= 10; i++ {
		text = fmt.Appendf(text, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return string(text)
}

func TestPutRefuses(t *testing.T) {
	for _, tc := range []struct {
		name, in, path string
		want           error
	}{
		{"an alias", "a: &x {c: 1}\nb: *x\n", "b.c", ErrShared},
		{"an anchor in use", "a: &x {c: 1}\nb: *x\n", "a.c", ErrShared},
		{"adding to an anchor in use", "a: &x {d: 1}\nb: *x\n", "a.c", ErrShared},
		{"a merged value", "a: &x {c: 1}\nb: {<<: *x}\n", "b.c", ErrShared},
		{"a repeated key", "a: {c: 1}\na: {c: 2}\n", "a.c", ErrDuplicateKey},
		{"a template's value", "a: {{ toYaml .Values.r }}\n", "a.c", ErrTemplated},
		{"a template's logic", "{{- if .x }}\na: 1\n{{- end }}\n", "a", ErrTemplated},
		{"a list where a map belongs", "a: [1]\n", "a.c", ErrShape},
		{"a map where a value belongs", "a: {c: 1}\n", "a", ErrShape},
		{"a missing index", "a: [1]\n", "a[3]", ErrShape},
		{"a folded value", "a: >\n  1\n", "a", ErrLayout},
		{"an alias bomb", aliasBomb(), "c", ErrAliasExpansion},
		{"an alias in itself", "a: &a [*a]\n", "c", ErrAliasExpansion},
		{"deep nesting", "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "c", ErrTooDeep},
		{"a large file", "a: 1\n" + strings.Repeat("#", MaxFileSize), "a", ErrTooLarge},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := put(tc.in, mustPath(t, tc.path), "5m"); !errors.Is(err, tc.want) || got != tc.in {
				t.Errorf("got %.80q, %v; want no change and %v", got, err, tc.want)
			}
		})
	}
}

// Allocations stand for time, which a loaded machine cannot measure.
func TestAliasBombIsRefusedCheaply(t *testing.T) {
	bomb := aliasBomb()
	if allocations := testing.AllocsPerRun(1, func() { _, _ = put(bomb, Keys("c"), "5m") }); allocations > 10_000 {
		t.Errorf("%v allocations for %d bytes", allocations, len(bomb))
	}
}

func TestParsePath(t *testing.T) {
	for in, want := range map[string]string{
		" .Values.a.b ": "a.b", ".a[0].b": "a[0].b", `a\.b[name=x.y].c`: `a\.b[name=x.y].c`,
		"": "", "a..b": "", "a[": "", "a[-1]": "", "a b": "", "a.": "",
	} {
		if path, err := ParsePath(in); path.String() != want || (err != nil) != (want == "") {
			t.Errorf("ParsePath(%q) = %q, %v; want %q", in, path, err, want)
		}
	}
}

func TestBrokenUTF16IsNotRead(t *testing.T) {
	for name, content := range map[string]string{
		"half a unit": "\xff\xfea\x00b", "a lone surrogate": "\xff\xfe\x00\xd8a\x00", "a lone surrogate at the end": "\xfe\xff\x00a\xd8\x00",
	} {
		if _, err := Read([]byte(content)); err == nil || err.Error() != "it is not valid UTF-16" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
