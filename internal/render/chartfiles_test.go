package render

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/config"
)

func subchartFile(name string) string { return "{apiVersion: v2, name: " + name + ", version: 1.0.0}" }

func TestChartFolderThatIsTooLarge(t *testing.T) {
	dir := folder(t, map[string]string{"Chart.yaml": subchartFile("app"), "templates/a.yaml": first, "large": ""})
	must(t, os.Truncate(dir+"/large", maxChartBytes+1))
	_, err := load(t, config.Source{Ref: dir})
	wantBadInput(t, err, "larger than 100 MiB once it is unpacked; leave out files with .helmignore")

	must(t, os.WriteFile(dir+"/.helmignore", []byte("large"), 0o600))
	_, err = load(t, config.Source{Ref: dir})
	must(t, err)
}

func TestChartArchiveLimits(t *testing.T) {
	pack := func(name string, more map[string]string) string {
		files := map[string]string{name + "/Chart.yaml": subchartFile(name), name + "/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"}
		for file, text := range more {
			files[strings.Replace(file, "TOP", name, 1)] = text
		}
		return archived(files)
	}
	nested := func(depth int) string {
		packed := pack("c0", nil)
		for n := range depth {
			packed = pack(fmt.Sprint("c", n+1), map[string]string{"TOP/charts/sub.tgz": packed})
		}
		return packed
	}
	many := map[string]string{}
	for n := range maxChartFiles / 2 {
		many[fmt.Sprint("TOP/files/", n)] = ""
	}
	half := map[string]string{"TOP/large": strings.Repeat("a", maxChartBytes/2)}
	twice := func(sub string) string {
		return pack("a", map[string]string{"TOP/charts/b.tgz": sub, "TOP/charts/c.tgz": sub})
	}
	leaving := pack("a", map[string]string{"TOP/../../x.yaml": ""})
	for _, test := range []struct{ packed, want string }{
		{twice(pack("b", many)), "more than 10000 files"},
		{twice(pack("b", half)), "larger than 100 MiB"},
		{nested(maxChartDepth + 1), "more than 8 deep"},
		{leaving, "outside the archive's folder"},
		{twice(leaving), "outside the archive's folder"},
		{pack("a", map[string]string{"/etc/x.yaml": ""}), "outside the archive's folder"},
		{twice("text"), "not a packed chart"},
	} {
		_, err := load(t, config.Source{Ref: folder(t, map[string]string{"a.tgz": test.packed}) + "/a.tgz"})
		wantBadInput(t, err, test.want)
	}
	loaded, err := load(t, config.Source{Ref: folder(t, map[string]string{"a.tgz": nested(maxChartDepth)}) + "/a.tgz"})
	if must(t, err); len(loaded.Documents) != maxChartDepth+1 {
		t.Errorf("got %d objects", len(loaded.Documents))
	}
}
