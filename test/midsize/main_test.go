// Package midsize_test runs Attune on the mid-size cluster. A test that changes nothing
// uses the shared one; any other starts its own with midsize.New, which takes some seconds.
package midsize_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/test/midsize"
)

var cluster struct {
	sync.Once

	shared *midsize.Cluster
	err    error
}

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	midsize.RunAsAgent()
	code := m.Run()
	if c := cluster.shared; c != nil {
		if err := c.CheckAgentPermissions(); err != nil {
			fmt.Fprintln(os.Stderr, "FAIL:", err)
			code = 1
		}
		c.Close()
	}
	os.Exit(code)
}

// shared returns the cluster that has the chart's defaults and the real time.
func shared(t *testing.T) *midsize.Cluster {
	t.Helper()
	cluster.Do(func() { cluster.shared, cluster.err = midsize.Start(context.Background(), midsize.Options{}) })
	must(t, cluster.err)
	return cluster.shared
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// report runs the plugin, which must succeed, and decodes its JSON.
func report[T any](t *testing.T, c *midsize.Cluster, args string) (out T) {
	t.Helper()
	result := c.Plugin(t, strings.Fields(args+" -o json")...)
	if result.ExitCode != 0 {
		t.Fatalf("%s exits with %d:\n%s%s", args, result.ExitCode, result.Stdout, result.Stderr)
	}
	must(t, json.Unmarshal([]byte(result.Stdout), &out))
	return out
}
