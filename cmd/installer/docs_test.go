package main

import (
	"os"
	"regexp"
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
