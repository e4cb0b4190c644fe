//go:build linux && upstream

package charts

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/staged-installer/installer/e2e/kit"
)

// goBack runs the commands that the docs give as the way back to Helm.
func (c *cluster) goBack() {
	c.Helper()
	page, err := os.ReadFile(filepath.Join(kit.Root(), "docs", "adoption.md"))
	c.Check(err)
	block := regexp.MustCompile("(?s)The way back:\\s*```sh\n(.*?)```").FindSubmatch(page)
	if block == nil {
		c.Fatal("docs/adoption.md has no way back")
	}
	names := strings.NewReplacer("NAMESPACE", c.Name, "RELEASE", c.pair.name, "CHART", c.pair.archive(c.t, c.pair.next))
	for line := range strings.Lines(string(block[1])) {
		words := strings.Fields(line)
		for i, word := range words {
			words[i] = names.Replace(word)
		}
		c.run(0, map[string]string{"helm": helm, "kubectl": kubectl}[words[0]], words[1:]...)
	}
}
