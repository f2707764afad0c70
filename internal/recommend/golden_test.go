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

// The corpus only grows. Each Algorithm has a file, and the one chain replays them all.
func TestStoredReceiptsStillReplay(t *testing.T) {
	var path string
	var corpus []byte
	var stored map[string]v1alpha1.Receipt
	for algorithm := 1; algorithm <= Algorithm; algorithm++ {
		var err error
		path, stored = fmt.Sprintf("testdata/algorithm-%d.jsonl", algorithm), map[string]v1alpha1.Receipt{}
		if corpus, err = os.ReadFile(path); err != nil && !*update {
			t.Fatalf("%v; create it with -update", err)
		}
		for line := range bytes.Lines(corpus) {
			var golden goldenReceipt
			if err := json.Unmarshal(line, &golden); err != nil {
				t.Fatal(err)
			}
			stored[golden.Name] = golden.Receipt
			if outcome := Replay(&golden.Receipt); !outcome.Reproduced {
				t.Errorf("%s, %s: %s; a new rule needs a new input", path, golden.Name, outcome.Message)
			}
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
