package command

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/explain"
)

// officeHours is a usage file: 200m and 500Mi, and from 9 to 17 o'clock 800m and 600Mi.
func officeHours(days int, step time.Duration) string {
	var file strings.Builder
	file.WriteString("timestamp,cpu_cores,memory_bytes\n")
	end := testNow.Truncate(24 * time.Hour)
	for at := end.AddDate(0, 0, -days); at.Before(end); at = at.Add(step) {
		cores, mebibytes := 0.2, 500
		if at.Hour() >= 9 && at.Hour() < 17 {
			cores, mebibytes = 0.8, 600
		}
		fmt.Fprintf(&file, "%d,%g,%d\n", at.Add(step).Unix(), cores, mebibytes<<20)
	}
	return file.String()
}

func TestBacktestOfAUsageFile(t *testing.T) {
	const command = "backtest --usage-file - "
	nineDays := officeHours(9, 5*time.Minute)
	runGolden(t, []goldenCase{
		{name: "backtest/compare", stdin: nineDays, args: command +
			"--since 2d --requests cpu=2,memory=1Gi --limits memory=2Gi --set memory.allowDecrease=true --compare percentile=50,overhead=0"},
		{name: "backtest/json", args: command + "-o json", stdin: officeHours(1, 5*time.Minute)},
		{name: "backtest/hourly-rows", args: command, stdin: officeHours(9, time.Hour)},
		{name: "backtest/too-short", args: command, stdin: officeHours(1, time.Hour)},
		{name: "backtest/bad-row", args: command, stdin: "timestamp,cpu_cores,memory_bytes\nyesterday,1,2\n"},
		{name: "backtest/bad-compare", args: command + "--compare cpu.overhead=10,cpu.percentil=99"},
		{name: "backtest/invalid-compare", args: command + "--compare percentile=42", stdin: nineDays},
		{name: "backtest/half-a-size", args: command + "--requests cpu=1"},
		{name: "backtest/bad-since", args: command + "--since 30"},
		{name: "backtest/file-and-workload", args: command + "deploy/web"},
	})
}

func TestBacktestTakesAPolicyFileAndItsContainerEntries(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	policy := `{kind: AttunePolicy, metadata: {name: web}, spec: {targetRef: {kind: Deployment, name: web},
  containerPolicies: [{containerName: proxy, cpu: {minAllowed: "3"}}]}}`
	if err := os.WriteFile(path, []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	r := goldenCase{args: "backtest --usage-file - --container proxy -o json -f " + path, stdin: officeHours(1, 5*time.Minute)}.run(t)
	var report explain.Backtest
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || report.Sizes[0].CPURequest != "3" {
		t.Errorf("want a first size of 3 cores: %v\n%s%s", err, r.stdout, r.stderr)
	}
}

func TestABacktestsPageKeepsTextAsText(t *testing.T) {
	r := goldenCase{args: "backtest --usage-file - --container <script> -o html", stdin: officeHours(1, 5*time.Minute)}.run(t)
	if strings.Count(r.stdout, "<svg") != 2 || strings.Contains(r.stdout, "<script>") || !strings.Contains(r.stdout, "&lt;script&gt;") {
		t.Errorf("want two charts and an escaped name:\n%s%s", r.stdout, r.stderr)
	}
}

func TestARowForEachDayIsPricedForADay(t *testing.T) {
	cost := func(step time.Duration) int64 {
		r := goldenCase{args: "backtest --usage-file - --since 20d --requests cpu=1,memory=1Gi -o json", stdin: officeHours(60, step)}.run(t)
		var report explain.Backtest
		if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
			t.Fatalf("%v\n%s", err, r.stderr)
		}
		return report.Unchanged.Score.CostMicros
	}
	if daily, hourly := cost(24*time.Hour), cost(time.Hour); daily != hourly || daily == 0 {
		t.Errorf("twenty days cost %d in daily rows, and %d in hourly ones", daily, hourly)
	}
}

func TestBacktestNamesARunWithoutItsCredentials(t *testing.T) {
	for _, format := range []string{"", "-o json", "-o html"} {
		r := goldenCase{stdin: officeHours(1, 5*time.Minute), args: "backtest --usage-file - " + format +
			" --compare metricsSource.prometheus.headers.X-Tenant=hush,overhead=41" +
			` --compare metricsSource={"prometheus":{"queryParameters":{"tenant":"hush"}}}` +
			" --compare metricsSource.prometheus.address=https://me:hush@metrics.test?tenant=hush"}.run(t)
		if r.code != 0 || strings.Contains(r.stdout+r.stderr, "hush") || !strings.Contains(r.stdout, "headers.X-Tenant=REDACTED,overhead=41") {
			t.Errorf("%q gives:\n%s%s", format, r.stdout, r.stderr)
		}
	}
}
