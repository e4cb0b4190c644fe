package render

import (
	"runtime"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/config"
)

func TestChartsOwnYAMLIsCheckedBeforeHelmReadsIt(t *testing.T) {
	const metadata = "apiVersion: v2\nname: a\nversion: 1.0.0\n"
	aliases := "a: &a " + strings.Repeat("x", 1<<18) + "\nb: [" + strings.Repeat("*a,", 400) + "]"
	packed := archived(map[string]string{"b/Chart.yaml": metadata, "b/values.yaml": aliases})
	for _, test := range []struct{ file, content, want string }{
		{"values.yaml", aliases, "values.yaml:2: aliases expand"},
		{"Chart.yaml", metadata + aliases, "Chart.yaml:5: aliases expand"},
		{"charts/b/values.yaml", aliases, "charts/b/values.yaml:2: aliases expand"},
		{"charts/b.tgz", packed, "values.yaml:2: aliases expand"},
		{"values.yaml", "a:\n\tb: c", "values.yaml:2: a tab"},
		{"values.yaml", "a: b\npassword: *hunter2", "values.yaml:2: an alias names no earlier anchor"},
		{"values.yaml", "password: !!int hunter2", "cannot decode"},
		{"Chart.yaml", "```yaml\n" + metadata, "Chart.yaml:1: a Markdown fence"},
	} {
		files := map[string]string{"Chart.yaml": metadata, "templates/a.yaml": first}
		files[test.file] = test.content
		for _, ref := range []string{folder(t, files), folder(t, map[string]string{"a.tgz": archived(files)}) + "/a.tgz"} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := load(t, config.Source{Ref: ref})
			runtime.ReadMemStats(&after)
			if wantBadInput(t, err, test.want); after.TotalAlloc-before.TotalAlloc > 200<<20 {
				t.Errorf("%s: it allocated %d MiB", test.file, (after.TotalAlloc-before.TotalAlloc)>>20)
			}
		}
	}
}

func TestIgnoredSubchartMayBeMalformed(t *testing.T) {
	_, err := load(t, config.Source{Ref: folder(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "templates/a.yaml": first,
		".helmignore": "charts/old/", "charts/old/values.yaml": "[",
	})})
	must(t, err)
}
