//go:build linux

package kit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Chart is a copy of the sample chart under the test's name, with values. Each change returns a copy.
type Chart struct {
	e *Env
	// Dir is the chart's folder.
	Dir   string
	flags []string
}

// SampleChart returns the sample chart, and cleans up after it as Sample does.
func (e *Env) SampleChart() Chart {
	e.Cleanup(e.retire)
	c := Chart{e: e, Dir: e.TempDir()}
	e.Check(os.CopyFS(c.Dir, os.DirFS(filepath.Join(Root(), "manifests", "sample-chart"))))
	e.Check(filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(e.Expand(string(content))), 0o644)
	}))
	return c
}

// Set adds a value, as PATH=VALUE.
func (c Chart) Set(value string) Chart {
	c.flags = append(slices.Clone(c.flags), "--set", value)
	return c
}

// Run starts an installer command on the chart.
func (c Chart) Run(command string, args ...string) *Run {
	c.e.Helper()
	own := []string{command, "-f", c.Dir, "-n", c.e.Name, "--create-namespace"}
	return c.e.Installer(c.e.withDefaults(slices.Concat(own, c.flags, args))...)
}

// Apply applies the chart, which must succeed and print the texts.
func (c Chart) Apply(texts ...string) *Run {
	c.e.Helper()
	return c.Run("apply").Exits(0, texts...)
}

// Helm starts the real Helm on the chart, with the same name, namespace and values as Run.
func (c Chart) Helm(command string, args ...string) *Run {
	c.e.Helper()
	own := []string{command, c.e.Name, "-n", c.e.Name}
	if command == "install" || command == "upgrade" {
		own = slices.Concat(own, []string{c.Dir, "--create-namespace"}, c.flags)
	}
	return c.e.Launch(c.e.Command(Bin("helm"), append(own, args...)...))
}
