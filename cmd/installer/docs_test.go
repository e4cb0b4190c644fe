package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/staged-installer/installer/internal/config"
)

func read(t *testing.T, name string) string {
	content, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestReferenceNamesEveryCommandAndFlag(t *testing.T) {
	reference, root := read(t, "docs/commands.md"), newApp(nil, nil, nil).rootCommand()
	known := map[string]bool{"kubeconfig": true, "context": true}
	for _, command := range root.Commands() {
		if !strings.Contains(reference, "| `"+command.Name()+"` |") {
			t.Errorf("the reference lacks the command %s", command.Name())
		}
		command.Flags().AddFlagSet(root.PersistentFlags())
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !known[flag.Name] && !strings.Contains(reference, "`--"+flag.Name+"`") {
				t.Errorf("the reference lacks --%s", flag.Name)
			}
			known[flag.Name] = true
		})
	}
	for _, match := range regexp.MustCompile("`--([a-z-]+)`").FindAllStringSubmatch(reference, -1) {
		if !known[match[1]] {
			t.Errorf("there is no --%s", match[1])
		}
	}
}

func TestExampleConfigsAreValid(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, "docs/config.md"), -1)
	withChecks := blocks[0][1] + "  " + strings.ReplaceAll(blocks[1][1], "\n", "\n  ")
	for _, text := range []string{withChecks, read(t, "deploy/job/installer.yaml"), read(t, "deploy/daemon/installer.yaml")} {
		if _, err := config.Parse("example", []byte(text)); err != nil {
			t.Error(err)
		}
	}
}

func TestImportsRunDownTheDocumentedTable(t *testing.T) {
	var packages []string
	for _, row := range regexp.MustCompile("(?m)^\\| `((?:cmd|internal)/\\w+)` \\|").FindAllStringSubmatch(read(t, "docs/contributing.md"), -1) {
		packages = append(packages, row[1])
	}
	files, err := filepath.Glob("../../internal/*/*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("no source files: %v", err)
	}
	imports := regexp.MustCompile(`"github.com/staged-installer/installer/(internal/\w+)"`)
	for _, file := range files {
		file = strings.TrimPrefix(filepath.ToSlash(file), "../../")
		at := slices.Index(packages, path.Dir(file))
		for _, imported := range imports.FindAllStringSubmatch(read(t, file), -1) {
			if at < 0 || (slices.Index(packages, imported[1]) <= at && !strings.HasSuffix(file, "_test.go")) {
				t.Errorf("%s imports %s, against the order of the table", file, imported[1])
			}
		}
	}
}
