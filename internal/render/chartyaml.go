package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

// parsedByHelm matches the files of a chart and its unpacked subcharts that Helm's loader reads as YAML.
var parsedByHelm = regexp.MustCompile(`^(charts/[^/]+/)*(Chart\.(yaml|lock)|requirements\.(yaml|lock)|values\.yaml)$`)

// checkChartYAML reads such a file before Helm does, which expands aliases without a bound and names no cure for a mistake.
func checkChartYAML(file source.File, aliases *config.AliasBudget) error {
	if !parsedByHelm.MatchString(file.Name) {
		return nil
	}
	text, err := config.PlainText(file.Name, file.Content)
	if err != nil {
		return err
	}
	aliases.Earn(text)
	for _, c := range splitYAML(file.Name, text) {
		if err := config.CheckSize(c.text); err != nil {
			return fmt.Errorf("%s: %w", c.place(1), err)
		}
		var root yaml.Node
		if err := yaml.NewDecoder(bytes.NewReader(c.text)).Decode(&root); err != nil && !errors.Is(err, io.EOF) {
			return c.syntaxError(err)
		}
		if line, err := aliases.Spend(&root); err != nil {
			return fmt.Errorf("%s: %w", c.place(line), err)
		}
	}
	return nil
}

// filesThatHelmParses returns those of a chart's folder, packed subcharts included. Helm reports what cannot be read.
func filesThatHelmParses(dir, below string, depth int) (files []source.File) {
	entries, _ := os.ReadDir(filepath.Join(dir, below))
	for _, entry := range entries {
		name, inCharts := path.Join(below, entry.Name()), path.Base(below) == "charts"
		switch {
		case parsedByHelm.MatchString(name), inCharts && path.Ext(name) == ".tgz":
			if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				files = append(files, source.File{Name: name, Content: content})
			}
		case (inCharts || entry.Name() == "charts") && depth < 2*maxChartDepth:
			files = append(files, filesThatHelmParses(dir, name, depth+1)...)
		}
	}
	return files
}
