package fleet

import "testing"

func FuzzDollarsAreWrittenBackToTheCent(f *testing.F) {
	for _, amount := range []string{"", "$12.50", "0.005", "$-1", "NaN", "1e30"} {
		f.Add(amount)
	}
	f.Fuzz(func(t *testing.T, amount string) {
		cents, valid := parseDollars(amount)
		if !valid {
			return
		}
		written, err := cents.MarshalJSON()
		if again, valid := parseDollars(string(written)); err != nil || !valid || again != cents {
			t.Fatalf("%d cents are written as %s, which gives %d (%v)", cents, written, again, err)
		}
	})
}
