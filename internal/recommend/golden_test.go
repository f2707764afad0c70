package recommend

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/pkg/api/v1alpha1"
)

var update = flag.Bool("update", false, "add the receipts of new cases to the golden corpus")

type goldenReceipt struct {
	Name    string           `json:"name"`
	Receipt v1alpha1.Receipt `json:"receipt"`
}

// The corpus only grows. A stored receipt that no longer replays needs a new
// Algorithm, and with it a new file.
func TestStoredReceiptsStillReplay(t *testing.T) {
	path := fmt.Sprintf("testdata/algorithm-%d.jsonl", Algorithm)
	corpus, err := os.ReadFile(path)
	if err != nil && !*update {
		t.Fatalf("%v; create it with -update", err)
	}
	stored := map[string]v1alpha1.Receipt{}
	for line := range bytes.Lines(corpus) {
		var golden goldenReceipt
		if err := json.Unmarshal(line, &golden); err != nil {
			t.Fatal(err)
		}
		stored[golden.Name] = golden.Receipt
		if outcome := Replay(&golden.Receipt); !outcome.Reproduced {
			t.Errorf("%s: %s; raise Algorithm if the change is meant", golden.Name, outcome.Message)
		}
	}
	for _, c := range cases {
		computed := computeCase(t, c.spec, c.edit)
		if golden, known := stored[c.name]; known {
			if diff := cmp.Diff(golden.Containers, computed.Containers); diff != "" {
				t.Errorf("%s (-stored +computed):\n%s", c.name, diff)
			}
		} else if !*update {
			t.Errorf("%s is not in the corpus; add it with -update", c.name)
		} else {
			corpus = append(append(corpus, encode(t, goldenReceipt{c.name, computed})...), '\n')
		}
	}
	if *update {
		if err := os.WriteFile(path, corpus, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func encode[T any](t *testing.T, value T) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}
