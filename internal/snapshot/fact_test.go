package snapshot

import (
	"errors"
	"testing"
)

func TestAFactIsUnknownUnlessSomeoneSaysOtherwise(t *testing.T) {
	for name, c := range map[string]struct {
		fact  Fact[int]
		value int
		why   string
	}{
		"zero":            {Fact[int]{}, 0, "it was not read"},
		"only a value":    {Fact[int]{Value: 1}, 1, "it was not read"},
		"unknown":         {Unknown[int]("forbidden"), 0, "forbidden"},
		"with no reason":  {Unknown[int](""), 0, "it was not read"},
		"a failed read":   {Read(1, errors.New("timeout")), 0, "timeout"},
		"a read":          {Read(1, nil), 1, ""},
		"known and empty": {Known(0), 0, ""},
		"not applicable":  {NotApplicable[int](), 0, ""},
	} {
		if f := c.fact; f.Value != c.value || f.Why() != c.why || f.Known() != (c.why == "") {
			t.Errorf("%s: got %d, known %t, because %q", name, f.Value, f.Known(), f.Why())
		}
	}
}
