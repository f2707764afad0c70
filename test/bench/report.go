package main

import (
	"fmt"
	"io"
	"time"
)

// table is a titled list of figures.
type table struct {
	title string
	rows  []row
	// unjudged makes judge leave the target out.
	unjudged bool
}

type row struct {
	measure, result string
	// target is empty for a figure that has none.
	target string
	met    bool
}

func (t *table) add(measure, result string) {
	t.rows = append(t.rows, row{measure: measure, result: result})
}

func (t *table) judge(measure, result, target string, met bool) {
	if t.unjudged {
		target = ""
	}
	t.rows = append(t.rows, row{measure, result, target, met})
}

// report prints each table as it is ready, so that a run cut short leaves some.
type report struct {
	out         io.Writer
	met, missed int
}

func (r *report) print(t table) {
	if len(t.rows) == 0 {
		return
	}
	fmt.Fprintf(r.out, "### %s\n\n| Measure | Result | Target | |\n|---|---|---|---|\n", t.title)
	for _, one := range t.rows {
		verdict := ""
		switch {
		case one.target == "":
		case one.met:
			verdict = "met"
			r.met++
		default:
			verdict = "**missed**"
			r.missed++
		}
		fmt.Fprintf(r.out, "| %s | %s | %s | %s |\n", one.measure, one.result, one.target, verdict)
	}
	fmt.Fprintln(r.out)
}

func (r *report) conclude() error {
	fmt.Fprintf(r.out, "Targets met: %d of %d.\n", r.met, r.met+r.missed)
	if r.missed > 0 {
		return fmt.Errorf("targets missed: %d", r.missed)
	}
	return nil
}

func seconds(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func mebibytes(bytes int64) string { return fmt.Sprintf("%d MiB", (bytes+1<<20-1)>>20) }

func ratio[T ~int | ~int64](a, b T) float64 { return float64(a) / float64(b) }
