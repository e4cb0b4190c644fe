package sequences

import (
	_ "embed"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

//go:embed testdata/release.yaml
var releaseTemplate string

// The objects of the release that steps refer to.
var (
	config        = ref{configMapKind, "config"}
	hookConfig    = ref{configMapKind, "hook"}
	secret        = ref{secretKind, "secret"}
	service       = ref{"Service", "web"}
	web           = ref{"Deployment", "web"}
	database      = ref{"StatefulSet", "database"}
	job           = ref{jobKind, "job"}
	shippedWidget = ref{widgetKind, "shipped"}
)

// A setting is a value of the template. The first choice is its default.
type setting struct {
	name          string
	changesOnceIn int
	choices       []string
}

var settings = []setting{
	{"colour", 2, []string{"red", "green", "blue"}},
	{"image", 4, []string{"v1", "v2"}},
	{"config", 6, []string{"full", "short", "none"}},
	{"secret", 6, []string{"opaque", "typed", "none"}},
	{"web", 4, []string{"front", "back", "none"}},
	{"mounts", 16, []string{"shipped", "always"}},
	{"service", 6, []string{"plain", "headless", "none"}},
	{"database", 6, []string{"none", "small", "large", "relabelled"}},
	{"claim", 10, []string{"none", "slow", "fast"}},
	{"crd", 10, []string{"none", "used", "wide", "narrow"}},
	{"job", 12, []string{"none", "plain"}},
	{"hooks", 8, []string{"none", "pre", "post"}},
	{"hookData", 12, []string{"config", "claim"}},
	{"hookEvents", 12, []string{"changes", "all"}},
	{"hookPolicy", 8, []string{"before-hook-creation", "hook-succeeded"}},
	{"keep", 8, []string{"none", "web", "data", "database", "jobs"}},
	{"mark", 12, []string{"helm", "own"}},
}

type values map[string]string

func defaultValues() values {
	defaults := values{}
	for _, s := range slices.Concat(settings, printings, []setting{admin}) {
		defaults[s.name] = s.choices[0]
	}
	for _, r := range rosters {
		defaults[r.name] = asList(r.names[:2])
	}
	return defaults
}

// changed lists those that are not the default, as --set takes them.
func (v values) changed() string {
	defaults := defaultValues()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if v[name] != defaults[name] {
			pairs = append(pairs, name+"="+v[name])
		}
	}
	return strings.Join(pairs, ",")
}

// comment tells the transcript's reader what is in a file.
func (v values) comment() string {
	if v.changed() == "" {
		return ""
	}
	return "  # written with " + v.changed()
}

// form is how the installer is given the release.
type form int

const (
	manifest form = iota
	chartWithValues
	// chartWritten has the values in its own files, so the chart itself changes with them. A password is still given with --set.
	chartWritten
)

func useForm(f form) step { return func(w *world) { w.form = f } }

func set(name, value string) step { return func(w *world) { w.values[name] = value } }

// render returns the release as YAML, with a text in place of the generated password.
func (w *world) render(v values, password string) string {
	return w.renderTemplate(releaseTemplate, v, template.FuncMap{"randAlphaNum": func(int) string { return password }})
}

func (w *world) renderTemplate(source string, v values, functions template.FuncMap) string {
	parsed, err := template.New("release").Funcs(functions).Parse(w.expand(source))
	w.Check(err)
	var text strings.Builder
	w.Check(parsed.Execute(&text, map[string]any{"Values": v.typed()}))
	return text.String()
}

// writeSource stores the release in the working folder. It returns the flags for it, and a comment on what those do not show.
func (w *world) writeSource(v values) (flags []string, comment string) {
	switch w.form {
	case chartWithValues:
		w.writeChart(w.expand(releaseTemplate), defaultValues())
		return chartFlags(v), ""
	case chartWritten:
		written := maps.Clone(v)
		written[admin.name] = ""
		w.writeChart(w.render(v, "{{ randAlphaNum 16 }}"), written)
		return chartFlags(values{admin.name: v[admin.name]}), written.comment()
	default:
		w.writeFile("release.yaml", w.render(v, firstPassword))
		return []string{"-f", "release.yaml"}, v.comment()
	}
}

func chartFlags(given values) []string {
	if given.changed() == "" {
		return []string{"-f", "chart"}
	}
	return []string{"-f", "chart", "--set", given.changed()}
}

func (w *world) writeChart(text string, v values) {
	defaults, err := json.Marshal(v.typed())
	w.Check(err)
	w.writeFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	w.writeFile("chart/values.yaml", string(defaults))
	w.writeFile("chart/templates/release.yaml", text)
	w.writeFile("chart/templates/accounts.yaml", w.expand(accountsTemplate))
}

func (w *world) writeFile(name, content string) {
	path := filepath.Join(w.dir, name)
	w.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.Check(os.WriteFile(path, []byte(content), 0o600))
}
