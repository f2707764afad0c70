package midsize

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clocktesting "k8s.io/utils/clock/testing"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
)

// aheadVariable makes this program an agent, whose clock is so far ahead of the real one.
const aheadVariable = "ATTUNE_MIDSIZE_AHEAD"

// StartAgentProcess runs the agent in a process of its own, which can be killed. Its clock
// starts at the cluster's and cannot be moved on. The program's main must call RunAsAgent.
func (c *Cluster) StartAgentProcess(ctx context.Context) (*process.Process, error) {
	flags, readyURL, addressErr := c.agentFlags()
	self, selfErr := os.Executable()
	if err := errors.Join(addressErr, selfErr); err != nil {
		return nil, err
	}
	cmd := exec.Command(self, flags...)
	cmd.Env = append(os.Environ(), aheadVariable+"="+time.Until(c.Now()).String(), "KUBECONFIG="+c.release.Kubeconfig)
	child, err := process.Start(cmd, c.agentLog())
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, child.Kill)
	return child, sandbox.Poll(ctx, func() error { return c.checkAgent(ctx, readyURL) })
}

// RunAsAgent does not return in a process that StartAgentProcess has started.
func RunAsAgent() {
	ahead, err := time.ParseDuration(os.Getenv(aheadVariable))
	if err != nil {
		return
	}
	clock := clocktesting.NewFakeClock(time.Now().Add(ahead))
	go wait.Forever(func() { clock.SetTime(time.Now().Add(ahead)) }, 25*time.Millisecond)
	a, flagErr := newAgent(clock, os.Stderr, os.Args[1:])
	config, configErr := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err = errors.Join(flagErr, configErr); err == nil {
		err = a.Run(context.Background(), config)
	}
	fmt.Fprintln(os.Stderr, "the agent ended:", err)
	os.Exit(1)
}
