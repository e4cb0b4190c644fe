package main

import (
	"go/build"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/staged-installer/installer/"

// layers is the package table, from top to bottom. A package may import only those after it.
var layers = []struct {
	name string
	pure bool
}{
	{name: "cmd/installer"},
	{name: "internal/load"},
	{name: "internal/daemon"},
	{name: "internal/watchdog"},
	{name: "internal/report"},
	{name: "internal/doctor"},
	{name: "internal/importer"},
	{name: "internal/rollout"},
	{name: "internal/approval"},
	{name: "internal/gather"},
	{name: "internal/gitops"},
	{name: "internal/preflight"},
	{name: "internal/apply"},
	{name: "internal/gate"},
	{name: "internal/probe"},
	{name: "internal/state"},
	{name: "internal/cluster"},
	{name: "internal/check", pure: true},
	{name: "internal/rbac", pure: true},
	{name: "internal/planner", pure: true},
	{name: "internal/planner/steps", pure: true},
	{name: "internal/planner/order", pure: true},
	{name: "internal/planner/decide", pure: true},
	{name: "internal/planner/facts", pure: true},
	{name: "internal/plan", pure: true},
	{name: "internal/outage", pure: true},
	{name: "internal/crd", pure: true},
	{name: "internal/fields", pure: true},
	{name: "internal/safety", pure: true},
	{name: "internal/health", pure: true},
	{name: "internal/render"},
	{name: "internal/chart"},
	{name: "internal/chart/generated"},
	{name: "internal/source"},
	{name: "internal/config"},
	{name: "internal/sandbox"},
	{name: "internal/record", pure: true},
	{name: "internal/webhook", pure: true},
	{name: "internal/object", pure: true},
	{name: "manifests", pure: true},
}

var (
	clients = regexp.MustCompile(`^(net|net/http|os|k8s.io/client-go/.*|k8s.io/cli-runtime/.*|.*/client(/.*)?|github.com/fluxcd/pkg/ssa)$`)
	clocks  = regexp.MustCompile(`\b(time|metav1)\.(Now|Since|Until|Sleep|After|Tick|NewTimer)\b`)
)

func layerNames() (names []string) {
	for _, layer := range layers {
		names = append(names, layer.name)
	}
	return names
}

func sourceOf(t *testing.T, name string) *build.Package {
	source, err := build.ImportDir("../../"+name, 0)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestImportsRunDownThePackageTable(t *testing.T) {
	for at, layer := range layers {
		for _, imported := range sourceOf(t, layer.name).Imports {
			name, ours := strings.CutPrefix(imported, module)
			switch below := slices.Index(layerNames(), name); {
			case ours && below <= at:
				t.Errorf("%s imports %s, against the order of the table", layer.name, name)
			case layer.pure && ((ours && !layers[below].pure) || clients.MatchString(imported)):
				t.Errorf("%s is pure, and imports %s", layer.name, name)
			}
		}
	}
}

func TestExecutorCannotSeeThePlanner(t *testing.T) {
	for _, name := range []string{"internal/apply", "internal/gate", "internal/state"} {
		for _, imported := range sourceOf(t, name).Imports {
			if strings.HasPrefix(imported, module+"internal/planner") {
				t.Errorf("%s imports %s; put what it needs into the plan", name, imported)
			}
		}
	}
}

func TestEveryPackageSaysItsJob(t *testing.T) {
	for _, layer := range layers {
		if sourceOf(t, layer.name).Doc == "" {
			t.Errorf("%s has no package comment", layer.name)
		}
	}
}

func TestPurePackagesReadNoClock(t *testing.T) {
	for _, layer := range layers {
		for _, file := range sourceOf(t, layer.name).GoFiles {
			if call := clocks.FindString(read(t, layer.name+"/"+file)); layer.pure && call != "" {
				t.Errorf("%s/%s calls %s; take the time from the snapshot", layer.name, file, call)
			}
		}
	}
}

func TestPackageTableIsCompleteAndDocumented(t *testing.T) {
	for _, pattern := range []string{"*/*.go", "*/*/*.go"} {
		files, _ := filepath.Glob("../../internal/" + pattern) // The patterns are well formed.
		for _, file := range files {
			if name := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(file)), "../../"); !slices.Contains(layerNames(), name) {
				t.Fatalf("%s is not in the table", name)
			}
		}
	}
	var documented []string
	rows := regexp.MustCompile("(?m)^\\| `((?:cmd|internal)/[\\w/]+|manifests)` \\|")
	for _, row := range rows.FindAllStringSubmatch(read(t, "docs/contributing.md"), -1) {
		documented = append(documented, row[1])
	}
	if !slices.Equal(documented, layerNames()) {
		t.Errorf("docs/contributing.md lists %v", documented)
	}
}
