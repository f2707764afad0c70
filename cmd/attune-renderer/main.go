// Command attune-renderer runs Helm's and Kustomize's engines for the agent, which starts it.
// In the agent's own program they would take memory on every cluster, pull requests or not.
package main

import (
	"fmt"
	"os"

	_ "attune.io/attune/internal/engines/worker" // It serves before main, when it is asked to.
)

func main() {
	fmt.Fprintln(os.Stderr, "attune-renderer is started by the agent; keep it in the agent's directory")
	os.Exit(2)
}
