//go:build linux && upstream

package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/source"
)

// BenchmarkRefusals measures the memory that input just past a limit takes until it is refused.
func BenchmarkRefusals(b *testing.B) {
	e, f := &kit.Env{TB: b}, newFigures(b)
	const (
		tooLarge, tooMany, count = "256 MiB", "50000 objects", 50_001
		configMap                = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c#"}}`
	)
	large := strings.Repeat("#", source.MaxBytes+1)
	chart := filepath.Dir(e.File("Chart.yaml", "{apiVersion: v2, name: large, version: 1.0.0}"))
	for n := range 101 {
		e.Check(os.WriteFile(filepath.Join(chart, fmt.Sprint(n, ".txt")), []byte(large[:1<<20]), 0o644))
	}
	packed := e.File("large.tgz", "")
	e.Launch(e.Command("tar", "-czf", packed, "-C", filepath.Dir(chart), filepath.Base(chart))).Exits(0)
	inputs := []struct{ name, path, refusal string }{
		{"A file of 256 MiB and a byte", e.File("large.yaml", large), tooLarge},
		{"The same on standard input", "-", tooLarge},
		{"The same, compressed", e.File("large.yaml.gz", e.Gzip(large)), tooLarge},
		{"A chart's folder of 101 MiB", chart, "100 MiB"},
		{"The same, packed", packed, "100 MiB"},
		{"50,001 documents", e.File("many.yaml", numbered("---\n"+configMap+"\n", count)), tooMany},
		{"A JSON List of 50,001", e.File("list.json", `{"apiVersion": "v1", "kind": "List", "items": [`+numbered(configMap+",", count-1)+configMap+"]}"), tooMany},
		{"A YAML List of 50,001", e.File("list.yaml", "apiVersion: v1\nkind: List\nitems:\n"+numbered("- "+configMap+"\n", count)), tooMany},
	}
	for b.Loop() {
		for _, input := range inputs {
			command := e.Command(kit.Bin("installer"), "render", "--name", "large", "-n", "default", "-f", input.path)
			command.Stdin = strings.NewReader(large)
			run := e.Launch(command)
			_, peak := run.Usage()
			run.Exits(2, input.refusal)
			f.add(input.name, "Peak MiB", peak)
		}
	}
}
