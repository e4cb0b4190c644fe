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
	commandBlock = regexp.MustCompile("(?s)```sh\n(.*?)```(?:\n```text\n(.*?)```)?")
	exitComment  = regexp.MustCompile(`# exits (\d)`)
	// varying are durations, dates, and the number of changes, to which a contingency may add.
	varying = regexp.MustCompile(`\b(\d+m)?[\d.]+m?s\b|\d{4}-[\d-]+T[\d:]+Z|\d+ changes`)
)

func steady(text string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(text, "_")), " ")
}

// follow runs the commands under one heading of a page, or with "" those at its top, in a folder. They must print what the page shows.
func follow(e *kit.Env, page, heading, dir string) {
	e.Helper()
	text, err := os.ReadFile(filepath.Join(kit.Root(), "docs", page))
	e.Check(err)
	_, section, _ := strings.Cut("\n## \n"+string(text), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := commandBlock.FindAllStringSubmatch(e.Expand(section), -1)
	if len(blocks) == 0 {
		e.Fatalf("%s has no commands under %q", page, heading)
	}
	for _, block := range blocks {
		command, code := e.Command("timeout", "5m", "bash", "-ec", block[1]), 0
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

// sandbox returns the folder of make sandbox, with the samples under the test's name.
func sandbox(e *kit.Env) string {
	home := e.TempDir()
	e.Check(kit.FillSandbox(home))
	e.Check(os.Symlink(e.SampleChart().Dir, filepath.Join(home, e.Expand("sample-chart"))))
	e.Check(os.WriteFile(filepath.Join(home, "release.yaml"), []byte(e.Sample().YAML()), 0o644))
	return home
}

func TestInstallPage(t *testing.T) {
	e, _ := begin(t)
	home := sandbox(e)
	for _, heading := range []string{"", "Keep it in a file", "Upgrade", "Go back, or remove it"} {
		follow(e, "install.md", heading, home)
	}
	e.Absent(deployment, configHook, record)
}

func TestReviewPage(t *testing.T) {
	e, _ := begin(t)
	home := sandbox(e)
	follow(e, "install.md", "", home)
	follow(e, "install.md", "Keep it in a file", home)
	follow(e, "review.md", "", home)
	kit.Equal(e, "the reviewed value", e.Field(settings, "data", "colour"), "green")
	follow(e, "review.md", "Set it up on GitHub", home)
}

func TestAdoptionPage(t *testing.T) {
	e, _ := begin(t)
	home := sandbox(e)
	follow(e, "adoption.md", "Try it", home)
	pods := e.RunningPods("sample", "app=webhook")
	follow(e, "adoption.md", "", home)
	kit.Equal(e, "the server's pods", e.RunningPods("sample", "app=webhook"), pods)
}

// These pages' commands would see and repair what other tests break, so they have a cluster of their own.
func TestPagesOnAWholeCluster(t *testing.T) {
	t.Parallel()
	kit.New(t, shared).NeedsOwnCluster("start a second one")
	own, err := kit.StartSharedCluster(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { kit.New(t, shared).Check(own.Stop()) })
	for _, page := range [][]string{{"outages.md", "Try it", ""}, {"watchdog.md", "", "Try it"}, {"in-cluster.md", "", "Suspend a release"}} {
		t.Run(page[0], func(t *testing.T) {
			e := kit.New(t, own)
			home := sandbox(e)
			for _, heading := range page[1:] {
				follow(e, page[0], heading, home)
			}
			e.Refused(badWidget, "spec.size must be at least 1")
			kit.Equal(e, "gates", e.Gates("sample"), map[string]string{})
		})
	}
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
