package main

import (
	"fmt"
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

const referenceHead = `# Commands and flags

<!-- Generated from the program by: go test ./cmd/installer -update -->
Each flag can be set as a variable: ~--state-namespace~ as ~INSTALLER_STATE_NAMESPACE~. A flag that a command would ignore is refused, and so is one that is
given twice with different values. A variable that does not apply is ignored, and never says what ~uninstall~ removes. [Output](output.md) has the exit codes.

| Command | Job |
|---|---|
`

// reference has a row for each command, and one for each meaning of a flag.
func reference() string {
	a := newApp(nil, nil, nil)
	root := a.rootCommand()
	root.InitDefaultCompletionCmd()
	cell := strings.NewReplacer("|", `\|`).Replace
	page := []string{strings.ReplaceAll(referenceHead, "~", "`")}
	takenBy := map[[2]string][]string{}
	for _, command := range root.Commands() {
		page = append(page, fmt.Sprintf("| `%s` | %s |\n", cell(command.Use), cell(command.Short)))
		command.Flags().AddFlagSet(root.PersistentFlags())
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !slices.Contains(a.ignoredBy(command), flag.Name) {
				row := [2]string{spelled(flag), cell(meaning(flag))}
				takenBy[row] = append(takenBy[row], command.Name())
			}
		})
	}
	var rows []string
	for row, commands := range takenBy {
		list := strings.Join(commands, ", ")
		var others []string
		for _, command := range root.Commands() {
			if !slices.Contains(commands, command.Name()) {
				others = append(others, command.Name())
			}
		}
		if len(others) == 0 {
			list = "all"
		} else if len(others) < len(commands)/2 {
			list = "all but " + strings.Join(others, ", ")
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", row[0], row[1], list))
	}
	slices.Sort(rows)
	return strings.Join(slices.Concat(page, []string{"\n| Flag | Meaning | Commands |\n|---|---|---|\n"}, rows), "")
}

func spelled(flag *pflag.Flag) string {
	if flag.Shorthand == "" {
		return "`--" + flag.Name + "`"
	}
	return "`--" + flag.Name + "`, `-" + flag.Shorthand + "`"
}

func meaning(flag *pflag.Flag) string {
	if slices.Contains([]string{"", "false", "[]", "0s"}, flag.DefValue) {
		return flag.Usage
	}
	return flag.Usage + " (default `" + flag.DefValue + "`)"
}

func TestReferenceIsThatOfTheProgram(t *testing.T) {
	if *update {
		if err := os.WriteFile("../../docs/commands.md", []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, "docs/commands.md") != reference() {
		t.Error("docs/commands.md is out of date; run go test ./cmd/installer -run Reference -update")
	}
}

func TestLinksOfTheDocsLeadSomewhere(t *testing.T) {
	pages := []string{"README.md", "CHANGELOG.md"}
	for _, pattern := range []string{"../../docs/*.md", "../../docs/*/*.md"} {
		found, _ := filepath.Glob(pattern)
		for _, page := range found {
			pages = append(pages, strings.TrimPrefix(filepath.ToSlash(page), "../../"))
		}
	}
	link, anchorOf := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), strings.NewReplacer(" ", "-", "?", "", ",", "").Replace
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if text := anchorOf(strings.ToLower(read(t, target))); match[2] != "" && !strings.Contains(text, "#-"+match[2]+"\n") {
				t.Errorf("%s links to %s, which has no heading %s", page, target, match[2])
			}
		}
	}
}

func TestExampleConfigsAreValid(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(read(t, "docs/config.md"))[1]
	for _, text := range []string{example, read(t, "deploy/job/installer.yaml"), read(t, "deploy/daemon/installer.yaml")} {
		if _, err := config.Parse("example", []byte(text)); err != nil {
			t.Error(err)
		}
	}
}
