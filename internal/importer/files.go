package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// ConfigName is the name of the config within the folder.
const ConfigName = "installer.yaml"

// File is one that an import writes. Its name is relative to the folder, with slashes.
type File struct {
	source.File
	// IsPrivate means that only the user may read it.
	IsPrivate bool
}

// Files returns all that is written for the releases. The config is the last.
func Files(releases []*Release, stateNamespace string) (files []File) {
	add := func(name string, content []byte, private bool) {
		files = append(files, File{source.File{Name: name, Content: content}, private})
	}
	if slices.ContainsFunc(releases, func(r *Release) bool { return len(r.secret) > 0 }) {
		add("secrets/.gitignore", []byte("*\n"), true)
	}
	text := "apiVersion: " + config.APIVersion + "\nkind: " + config.Kind + "\n" + line("", "stateNamespace", stateNamespace) + "releases:\n"
	for _, r := range releases {
		var valuesFiles []string
		for _, file := range r.saved {
			add("charts/"+r.Name+"/"+file.Name, file.Content, false)
		}
		if len(r.plain) > 0 && !r.keepsValuesFrom() {
			valuesFiles = append(valuesFiles, "values/"+r.Name+".yaml")
			add("values/"+r.Name+".yaml", []byte(asYAML(r.plain)), false)
		}
		if len(r.secret) > 0 {
			valuesFiles = append(valuesFiles, "secrets/"+r.Name+".yaml")
			add("secrets/"+r.Name+".yaml", []byte(asYAML(r.secret)), true)
		}
		text += r.entry(valuesFiles)
	}
	add(ConfigName, []byte(text), false)
	return files
}

func (r *Release) entry(valuesFiles []string) string {
	text := line("- ", "name", r.Name)
	if r.Lacks != "" {
		text += "  enabled: false # Fill in " + r.Lacks + ", and remove this line.\n"
	}
	if r.HelmName != r.Name {
		text += line("  ", "releaseName", r.HelmName)
	}
	text += line("  ", "namespace", r.Namespace) + "  createNamespace: true\n" + line("  ", "dependsOn", r.dependsOn) + "  sources:\n" + r.address()
	text += line("    ", "valuesFiles", valuesFiles)
	if r.manager == nil {
		return text
	}
	managed := r.manager.Release
	text += line("    ", "skipCRDs", managed.Sources[0].SkipCRDs)
	if r.keepsValuesFrom() {
		// As in Flux, inline values win over these.
		text += line("    ", "valuesFrom", withoutZeros(managed.Sources[0].ValuesFrom)) + line("    ", "values", r.plain)
	}
	return text + line("  ", "patches", withoutZeros(managed.Patches))
}

func (r *Release) address() string {
	switch from := r.origin; {
	case from.Ref != "":
		return line("  - ", "ref", source.Name(from.Ref)) + line("    ", "repo", source.Name(from.Repo)) + line("    ", "version", from.Version) +
			line("    ", "pullSecret", from.PullSecret)
	case r.saved != nil:
		return line("  - ", "ref", "charts/"+r.Name)
	case r.helm != nil:
		return line("  - ", "ref", cmp.Or(r.helm.ChartName, r.HelmName)) + "    repo: # Fill in: https://… or oci://…\n" + line("    ", "version", r.helm.ChartVersion)
	}
	return "  - ref: FILL-IN # A copy of " + strings.Join(strings.Fields(r.manager.Source), " ") + "\n"
}

// line returns a key with its value as YAML, or "" for a value that is empty. Later lines are indented like the first.
func line[T any](start, key string, value T) string {
	text := asYAML(map[string]T{key: value})
	if slices.Contains([]string{`""`, "null", "[]", "{}", "false"}, strings.TrimSpace(strings.TrimPrefix(text, key+":"))) {
		return ""
	}
	return start + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+strings.Repeat(" ", len(start))) + "\n"
}

func asYAML[T any](value T) string {
	text, _ := yaml.Marshal(value) // It holds only what JSON can.
	return string(text)
}

// withoutZeros returns entries of the config under their keys, less those that are not set.
func withoutZeros[T config.ValuesFrom | config.Patch](entries []T) (tidy []map[string]any) {
	text, _ := yamlv3.Marshal(entries) // They hold only texts and switches.
	_ = yaml.Unmarshal(text, &tidy)
	for _, entry := range tidy {
		for _, fields := range []map[string]any{object.Map(entry, "target"), entry} {
			maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil || value == "" || value == false })
		}
	}
	return tidy
}

// ErrExists marks the refusal to overwrite a file.
var ErrExists = errors.New("exists already, and an import overwrites nothing; give --to a new folder")

// CheckFree finds a config that is in the way, before anything is read.
func CheckFree(dir string) error { return checkFree(filepath.Join(dir, ConfigName)) }

func checkFree(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s %w", name, ErrExists)
	}
	return nil
}

// Write writes nothing if any of the files, or the folder of a chart, exists.
func Write(dir string, files []File) error {
	for _, file := range files {
		name := file.Name
		if parts := strings.Split(name, "/"); parts[0] == "charts" {
			name = path.Join(parts[:2]...)
		}
		if err := checkFree(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range files {
		if err := file.create(filepath.Join(dir, file.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (f File) create(name string) error {
	folderMode, mode := fs.FileMode(0o755), fs.FileMode(0o644)
	if f.IsPrivate {
		folderMode, mode = 0o700, 0o600
	}
	if err := os.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	opened, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = opened.Write(f.Content)
	return errors.Join(err, opened.Close())
}
