package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/procfs"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"attune.io/attune/internal/heap"
	"attune.io/attune/pkg/agent"
	"attune.io/attune/test/sandbox"
)

// childVariable makes this program the agent. In a process of its own, its
// memory and CPU time can be measured; unlike cmd/agent, its clock can be moved.
// -against starts other versions this way too, so keep the flags and paths below.
const childVariable = "ATTUNE_BENCH_AGENT"

func beAgentIfAsked() {
	if os.Getenv(childVariable) == "" {
		return
	}
	if err := beAgent(); err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func beAgent() error {
	heap.KeepSmall()
	a, clock := agent.New(), clocktesting.NewFakeClock(time.Now())
	a.Namespace, a.Clock, a.Logger = sandbox.AgentNamespace, clock, logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(a.Logger)
	klog.SetLogger(a.Logger)
	flags := pflag.NewFlagSet("agent", pflag.ContinueOnError)
	a.AddFlags(flags)
	kubeconfig, address, profile := flags.String("kubeconfig", "", ""), flags.String("control", "", ""), flags.String("profile", "", "")
	ahead := flags.Duration("ahead", 0, "")
	if err := flags.Parse(os.Args[1:]); err != nil {
		return err
	}
	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	last := clock.Now()
	clock.Step(*ahead)
	go wait.Until(func() {
		now := time.Now()
		clock.Step(now.Sub(last))
		last = now
	}, 100*time.Millisecond, ctx.Done())

	control := http.NewServeMux()
	control.HandleFunc("/vitals", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(ownVitals()) })
	control.HandleFunc("/step", func(http.ResponseWriter, *http.Request) { clock.Step(step) })
	control.HandleFunc("/minute", func(http.ResponseWriter, *http.Request) { clock.Step(time.Minute) })
	ended := make(chan error, 2)
	go func() { ended <- http.ListenAndServe(*address, control) }()
	if *profile != "" {
		finish, err := beginProfiles(*profile)
		if err != nil {
			return err
		}
		defer finish()
	}
	// It is never cancelled, so that the heap profile shows a working agent.
	go func() { ended <- a.Run(context.Background(), config) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

func beginProfiles(prefix string) (finish func(), err error) {
	runtime.MemProfileRate = 64 << 10
	cpu, cpuErr := os.Create(prefix + ".cpu")
	heap, heapErr := os.Create(prefix + ".heap")
	if err := errors.Join(cpuErr, heapErr); err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		runtime.GC()
		if err := errors.Join(pprof.WriteHeapProfile(heap), cpu.Close(), heap.Close()); err != nil {
			fmt.Fprintln(os.Stderr, "write the profiles:", err)
		}
	}, pprof.StartCPUProfile(cpu)
}

// vitals is what the agent's process has used so far.
type vitals struct {
	CPU     time.Duration
	PeakRSS int64
	// Working is set while a controller is in a pass.
	Working bool
}

func ownVitals() vitals {
	usage, cpu := ownUsage()
	v := vitals{CPU: cpu, PeakRSS: usage.Maxrss}
	// On Linux, Maxrss is in KiB and starts from the parent's.
	if self, err := procfs.Self(); err == nil {
		status, _ := self.NewStatus()
		v.PeakRSS = int64(status.VmHWM)
	}
	families, _ := metrics.Registry.Gather()
	for _, family := range families {
		for _, series := range family.GetMetric() {
			v.Working = v.Working || family.GetName() == "controller_runtime_active_workers" && series.GetGauge().GetValue() > 0
		}
	}
	return v
}
