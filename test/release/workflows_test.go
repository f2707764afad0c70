package release_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// Given go.mod, setup-go installs exactly the patch that it names, which lacks later security fixes.
func TestEveryWorkflowBuildsWithTheNewestPatchOfOurGo(t *testing.T) {
	module, err := os.ReadFile("../../go.mod")
	files, _ := filepath.Glob("../../.github/workflows/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want, setups := string(regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindSubmatch(module)[1])+".x", 0
	for _, file := range files {
		var workflow struct {
			Jobs map[string]struct {
				Steps []struct {
					Uses string
					With struct {
						Version     string `json:"go-version"`
						CheckLatest bool   `json:"check-latest"`
					}
				}
			}
		}
		text, err := os.ReadFile(file)
		if err == nil {
			err = yaml.Unmarshal(text, &workflow)
		}
		if err != nil {
			t.Fatal(err)
		}
		for name, job := range workflow.Jobs {
			for _, step := range job.Steps {
				if !strings.HasPrefix(step.Uses, "actions/setup-go@") {
					continue
				}
				if setups++; step.With.Version != want || !step.With.CheckLatest {
					t.Errorf("%s, job %s: set go-version to %s and check-latest to true", filepath.Base(file), name, want)
				}
			}
		}
	}
	if setups == 0 {
		t.Error("no workflow sets Go up")
	}
}
