package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
)

var cpuSeconds = regexp.MustCompile(`(?m)^process_cpu_seconds_total (\S+)`)

// serverCPU reads the CPU time that a server has used from its metrics.
func serverCPU(ctx context.Context, client *http.Client, url string) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/metrics", http.NoBody)
	if err != nil {
		return 0, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	found := cpuSeconds.FindSubmatch(page)
	if err != nil || found == nil {
		return 0, fmt.Errorf("%s does not report its CPU time: %s", url, response.Status)
	}
	used, err := strconv.ParseFloat(string(found[1]), 64)
	return time.Duration(used * float64(time.Second)), err
}

func apiServerCPU(ctx context.Context, config *rest.Config) (time.Duration, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return 0, err
	}
	return serverCPU(ctx, client, config.Host)
}

func ownUsage() (usage syscall.Rusage, cpu time.Duration) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a bad argument
	return usage, time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
