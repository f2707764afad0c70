// Command agent is Attune's in-cluster controller.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	_ "golang.org/x/crypto/x509roots/fallback" // The image has no root certificates of its own.
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"attune.io/attune/internal/heap"
	"attune.io/attune/internal/version"
	"attune.io/attune/pkg/agent"
)

func main() {
	heap.KeepSmall()
	if err := run(signals.SetupSignalHandler(), os.Args[1:]); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	a, kubeconfig := agent.New(), clientcmd.NewDefaultClientConfigLoadingRules()
	flags := pflag.NewFlagSet("agent", pflag.ContinueOnError)
	a.AddFlags(flags)
	flags.StringVar(&kubeconfig.ExplicitPath, "kubeconfig", "", "path of a kubeconfig, to run outside the cluster")
	level := flags.String("log-level", "info", "error, info, debug, or a verbosity such as 2")
	format := flags.String("log-format", "json", "json or text")
	showVersion := flags.Bool("version", false, "print the version and exit")
	switch err := flags.Parse(args); {
	case err != nil:
		return fmt.Errorf("%w (see --help)", err)
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; write a flag as --name=value", flags.Arg(0))
	case *showVersion:
		fmt.Println(version.String())
		return nil
	}

	var err error
	if a.Logger, err = newLogger(os.Stderr, *level, *format); err != nil {
		return err
	}
	log.SetLogger(a.Logger)
	klog.SetLogger(a.Logger)

	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfig, &clientcmd.ConfigOverrides{})
	config, err := loader.ClientConfig()
	if err != nil {
		return fmt.Errorf("no cluster to work on; run in a pod, or give --kubeconfig: %w", err)
	}
	if a.Namespace = os.Getenv("POD_NAMESPACE"); a.Namespace == "" {
		if a.Namespace, _, err = loader.Namespace(); err != nil {
			return fmt.Errorf("no namespace for the agent's leases; set POD_NAMESPACE: %w", err)
		}
	}
	return a.Run(ctx, config)
}
