// Command bench measures the agent and the plugin at scale, and prints Markdown
// tables with each target met or missed. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// part is something that a run can measure.
type part string

const (
	partSteady    part = "steady"
	partRestart   part = "restart"
	partBaselines part = "baselines"
	partPlugin    part = "plugin"
	partCommands  part = "commands"
	partShards    part = "shards"
	partRevert    part = "revert"
	partShapes    part = "shapes"
	partFiles     part = "files"
)

var allParts = []part{partSteady, partRestart, partBaselines, partPlugin, partCommands, partShards, partRevert, partShapes, partFiles}

// plan is what to measure. A cold start is measured for each size and layout.
type plan struct {
	sizes   []int
	layouts []layout
	parts   []part
	// generatedFrom is the size from which the backend is not a real Prometheus.
	generatedFrom int
	profileDir    string
	// against is another checkout, to measure beside this one so many rounds.
	against  string
	rounds   int
	progress io.Writer
}

func main() {
	beAgentIfAsked()
	log.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	p, err := parse(os.Args[1:])
	if err == nil {
		err = p.run(ctx, &report{out: os.Stdout})
	}
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parse(args []string) (*plan, error) {
	p := &plan{sizes: []int{100, targetSize, largeSize}, layouts: allLayouts, parts: allParts, progress: os.Stderr}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.Func("sizes", "numbers of workloads, or none (default 100,1000,10000)", listOf(&p.sizes, parseSize))
	flags.Func("layouts", "some of per-workload,per-namespace,per-cluster (default all)", listOf(&p.layouts, oneOf(allLayouts)))
	flags.Func("parts", fmt.Sprintf("what to measure besides cold starts: none, or some of %v (default all)", allParts),
		listOf(&p.parts, oneOf(allParts)))
	flags.IntVar(&p.generatedFrom, "generated-from", largeSize, "size from which a generated server stands in for Prometheus")
	flags.StringVar(&p.profileDir, "profiles", "", "directory for the agent's CPU and heap profiles")
	flags.Func("against", "another checkout, whose agent is measured in turn with this one", func(dir string) (err error) {
		p.against, err = parseCheckout(dir)
		return err
	})
	flags.IntVar(&p.rounds, "rounds", 2, "with -against, how often each build is measured")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q; join a list with commas, as in -sizes=100,1000", flags.Arg(0))
	}
	slices.Sort(p.sizes)
	p.sizes = slices.Compact(p.sizes)
	return p, p.narrowForComparison()
}

// narrowForComparison keeps a comparison to the cold start and the steady hour.
func (p *plan) narrowForComparison() error {
	switch {
	case p.against == "":
	case p.rounds < 1:
		return errors.New("-rounds must be at least 1")
	case p.profileDir != "":
		return errors.New("with -against, leave out -profiles: the builds would overwrite each other's")
	case slices.Equal(p.parts, allParts):
		p.parts = []part{partSteady}
	case slices.ContainsFunc(p.parts, func(one part) bool { return one != partSteady }):
		return errors.New("with -against, -parts is steady or none")
	}
	return nil
}

func listOf[T any](into *[]T, parse func(string) (T, error)) func(string) error {
	return func(list string) error {
		*into = nil
		for word := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
			if word == "none" {
				continue
			}
			value, err := parse(word)
			if err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	}
}

func oneOf[T ~string](choices []T) func(string) (T, error) {
	return func(word string) (T, error) {
		if !slices.Contains(choices, T(word)) {
			return "", fmt.Errorf("choose from %v", choices)
		}
		return T(word), nil
	}
}

func parseSize(word string) (int, error) {
	size, err := strconv.Atoi(word)
	if err != nil || size < namespaces {
		return 0, fmt.Errorf("%q is not a size; give %d or more, with no thousands separator", word, namespaces)
	}
	return size, nil
}

func (p *plan) has(wanted part) bool { return slices.Contains(p.parts, wanted) }

// stage says what takes the time, since a run lasts minutes.
func (p *plan) stage(format string, args ...any) {
	fmt.Fprintln(p.progress, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

func (p *plan) run(ctx context.Context, out *report) error {
	if p.against != "" {
		return p.compareBuilds(ctx, out)
	}
	var results []*result
	for _, size := range p.sizes {
		some, err := p.measureSize(ctx, size, out)
		if err != nil {
			return err
		}
		results = append(results, some...)
	}
	if err := p.compareSizes(ctx, results, out); err != nil {
		return err
	}
	if p.has(partShapes) {
		if err := p.measureShapes(ctx, out); err != nil {
			return err
		}
	}
	if p.has(partFiles) {
		if err := p.measureFiles(ctx, targetSize, out); err != nil {
			return err
		}
	}
	p.stage("done")
	return out.conclude()
}
