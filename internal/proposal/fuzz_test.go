package proposal

import (
	"reflect"
	"testing"
)

func FuzzReadMark(f *testing.F) {
	mark := Mark{Amounts: map[string]map[string]int64{"0a1b2c3d": {"4e5f6a7b": 480}}, Base: "8c9d"}
	f.Add("A table.\r\n" + mark.comment() + "\r\nA reviewer's note.")
	f.Add(`<!-- attune {"base":"an imitation"} -->`)
	f.Add(`<!-- attune {`)
	f.Fuzz(func(t *testing.T, body string) {
		if got := ReadMark(body + mark.comment()); !reflect.DeepEqual(got, mark) {
			t.Fatalf("the text before the mark makes it %+v", got)
		}
		want := ReadMark(body)
		want.Withdrawn = true
		if got := ReadMark(Withdraw(body, "nothing is left to change")); !reflect.DeepEqual(got, want) {
			t.Fatalf("once withdrawn, the mark is %+v, want %+v", got, want)
		}
	})
}
