package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadInputNamesTheCauseAndTheFix(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "config")
	// No case gets as far as a connection.
	const text = `{kind: Config, apiVersion: v1, current-context: c, contexts: [{name: c, context: {cluster: c}}],
  clusters: [{name: c, cluster: {server: "https://cluster.invalid"}}]}`
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for argument, want := range map[string]string{
		"--watch-namespaces=shop,Big_One": `"Big_One" is not a namespace's name`,
		"--prometheus-timeout=0s":         "--prometheus-timeout must be above zero, as in --prometheus-timeout=5m",
		"--max-concurrent-reconciles=0":   "must be at least 1",
		"--max-concurrent-decreases=-1":   "or 0 for the default",
		"--log-level=loud":                "use error, info, debug",
		"--log-format=xml":                "use json or text",
		"--kubeconfig=/no/such/file":      "give --kubeconfig",
		"--leader":                        "see --help",
		"false":                           "write a flag as --name=value",
	} {
		if err := run(t.Context(), []string{"--kubeconfig=" + kubeconfig, argument}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that says %q", argument, err, want)
		}
	}
}

func TestTheLogLevelChoosesTheLines(t *testing.T) {
	for level, want := range map[string]int{"error": 1, "INFO": 2, "debug": 3, "2": 4} {
		var out strings.Builder
		logger, err := newLogger(&out, level, "json")
		if err != nil {
			t.Fatal(err)
		}
		logger.Error(nil, "m")
		for verbosity := range 4 {
			logger.V(verbosity).Info("m")
		}
		if got := strings.Count(out.String(), "\n"); got != want || strings.Contains(out.String(), "DEBUG+") {
			t.Errorf("level %s: want %d lines, got:\n%s", level, want, out.String())
		}
	}
}
