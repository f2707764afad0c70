// Command kubectl-attune is Attune's kubectl plugin.
package main

import (
	"os"
	_ "time/tzdata" // Schedules name zones that a laptop may lack.

	"github.com/go-logr/logr"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // Kubeconfigs that kubectl accepts.
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/heap"
	"attune.io/attune/pkg/cli"
)

func main() {
	heap.KeepInBudget()
	// The libraries log what they also return as errors.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())

	os.Exit(cli.Main())
}
