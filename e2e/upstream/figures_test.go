//go:build linux && upstream

package upstream

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// figures collects samples, and prints their medians as a Markdown table at the end of a benchmark.
type figures struct {
	rows, columns []string
	samples       map[[2]string][]float64
}

func newFigures(b *testing.B) *figures {
	f := &figures{samples: map[[2]string][]float64{}}
	b.Cleanup(f.print)
	return f
}

func (f *figures) add(row, column string, value float64) {
	if !slices.Contains(f.rows, row) {
		f.rows = append(f.rows, row)
	}
	if !slices.Contains(f.columns, column) {
		f.columns = append(f.columns, column)
	}
	f.samples[[2]string{row, column}] = append(f.samples[[2]string{row, column}], value)
	fmt.Printf("%s, %s: %.4g\n", column, row, value)
}

// time measures one run of a tool, from a quiet start.
func (f *figures) time(work string, t tool, release, manifest string) {
	awaitQuiet(t.e)
	var took time.Duration
	requests := t.e.Requests(func() { took = t.apply(release, manifest) })
	f.add(work+" (s)", t.name, took.Seconds())
	f.add(work+" (requests)", t.name, float64(len(requests)))
	f.add(work+" (writes)", t.name, float64(len(slices.DeleteFunc(requests, func(r kit.Request) bool { return !r.Stores() }))))
}

func (f *figures) print() {
	fmt.Printf("\n| | %s |\n|---%s|\n", strings.Join(f.columns, " | "), strings.Repeat("|---", len(f.columns)))
	for _, row := range f.rows {
		fmt.Print("| ", row)
		for _, column := range f.columns {
			fmt.Print(" | ")
			if samples := slices.Sorted(slices.Values(f.samples[[2]string{row, column}])); len(samples) > 0 {
				fmt.Printf("%.5g", float64(int(100*samples[len(samples)/2]+0.5))/100)
			}
		}
		fmt.Println(" |")
	}
}

// alternating returns the tools in order, or in every second round in reverse.
func alternating(tools []tool, round int) []tool {
	tools = slices.Clone(tools)
	if round%2 == 1 {
		slices.Reverse(tools)
	}
	return tools
}

// awaitQuiet keeps the aftermath of one run, such as the rebuilding of OpenAPI documents, out of the next one's time.
func awaitQuiet(e *kit.Env) {
	sample := func() (uptime, idle float64) {
		_, err := fmt.Sscan(read(e, "/proc/uptime"), &uptime, &idle)
		e.Check(err)
		return uptime, idle
	}
	e.Eventually("the machine is quiet", func() bool {
		started, idleBefore := sample()
		time.Sleep(500 * time.Millisecond)
		ended, idleAfter := sample()
		return idleAfter-idleBefore > 0.7*float64(runtime.NumCPU())*(ended-started)
	})
}
