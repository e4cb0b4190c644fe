//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
	"github.com/staged-installer/installer/internal/webhook"
)

var (
	// A block of commands may be followed by what they print.
	commandBlock = regexp.MustCompile("(?s)```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?")
	exitComment  = regexp.MustCompile(`# exits (\d)`)
	// varying are durations, dates, and the number of changes, to which a contingency may add.
	varying = regexp.MustCompile(`\b(\d+m)?[\d.]+m?s\b|\d{4}-[\d-]+T[\d:]+Z|\d+ changes`)
)

func steady(text string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(text, "_")), " ")
}

// follow runs the commands under one heading of a page, in a folder. They must print what the page shows.
func follow(e *kit.Env, page, heading, dir string) {
	e.Helper()
	text, err := os.ReadFile(filepath.Join(kit.Root(), "docs", page))
	e.Check(err)
	_, section, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := commandBlock.FindAllStringSubmatch(e.Expand(section), -1)
	if len(blocks) == 0 {
		e.Fatalf("%s has no commands under %q", page, heading)
	}
	for _, block := range blocks {
		command, code := e.Command("bash", "-ec", block[1]), 0
		command.Dir, command.Env = dir, append(command.Env, "PATH="+kit.Path(e.Cluster))
		if comment := exitComment.FindStringSubmatch(block[1]); comment != nil {
			code, _ = strconv.Atoi(comment[1])
		}
		output := steady(e.Launch(command).Exits(code).Output())
		for _, part := range strings.FieldsFunc(block[2], func(r rune) bool { return r == '\n' || r == '…' }) {
			e.Contains(output, steady(part))
		}
	}
}

func TestWalkthrough(t *testing.T) {
	e, chart := beginChart(t)
	home := e.TempDir()
	e.Check(os.Symlink(chart.Dir, filepath.Join(home, e.Expand("sample-chart"))))
	for _, heading := range []string{"1. Install", "2. Override", "3. Upgrade", "4. Break", "5. Repair", "6. Uninstall"} {
		follow(e, "walkthrough.md", heading, home)
	}
	e.Absent(deployment, configHook, record)
}

func TestRecoveryPage(t *testing.T) {
	e, sample := begin(t)
	home := filepath.Dir(sample.File())
	sample.Apply()
	pods := e.RunningPods("sample", "app=webhook")

	e.Patch(logging, "data: {mine: kept}")
	e.Delete(record)
	follow(e, "recovery.md", "Lost state", home)
	kit.Equal(e, "the hand edit", e.Field(logging, "data", "mine"), "kept")
	settled(e, sample)

	follow(e, "recovery.md", "A stuck lock", home)

	e.Patch(configHook, `webhooks: [{name: config.sample.test, matchConditions: [{name: `+webhook.Name+`, expression: "`+webhook.DormantExpression+`"}]}]`)
	e.Eventually("the webhook is dormant", func() bool { return e.Try(badConfigMap, "All") == nil })
	follow(e, "recovery.md", "A gate left behind", home)
	awaitWebhook(e)

	follow(e, "recovery.md", "Leaving for good", home)
	usable(e)
	e.Absent(record, lease)
	e.Lacks(e.Field(deployment, "metadata", "labels"), "staged-installer")
	kit.Equal(e, "the server's pods", e.RunningPods("sample", "app=webhook"), pods)
}
