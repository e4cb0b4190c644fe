package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// inputFlags say where releases come from.
type inputFlags struct {
	sources []string
	configs []string
	name    string
	chart   chartFlags

	// offline is set by a command that uses no cluster.
	offline bool
	// clusterID is "" until a config has asked for it.
	clusterID string
}

func (in inputFlags) hasConfig() bool { return cmp.Or(in.configs...) != "" }

// configNames names the config files in a message.
func (in inputFlags) configNames() string {
	var names []string
	for _, path := range in.configs {
		names = append(names, source.Name(path))
	}
	return strings.Join(names, " + ")
}

func (a *app) addConfigFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&a.input.configs, "config", "c", nil, "installer.yaml; repeatable, and later files are laid over earlier ones")
	flags.StringVar(&a.input.name, "name", "", "name of the release; with -c, the one release to work on")
	flags.String("mirror", "", "folder or URL, made by installer mirror, to read remote sources from")
}

func (a *app) addInputFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&a.input.sources, "filename", "f", nil,
		"source: file, folder, chart, URL, oci:// address, NAME@VERSION, or - for stdin; repeatable")
	a.addConfigFlags(command)
	flags.Bool("high-availability", false, "replicate what serves webhooks; =false only loosens budgets that block a drain")
	a.addChartFlags(command)
}

func checkName(name string) error {
	if !config.IsName(name) {
		return badInput("release name %q must be %s", name, config.NameRule)
	}
	return nil
}

// withRelease runs a command on a release that is known by its name alone.
func (a *app) withRelease(name string, run func(*rollout.Installer, rollout.Request) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	installer, err := a.connect()
	if err != nil {
		return err
	}
	request := a.request
	request.Release.Name = name
	return run(installer, request)
}

// installation returns the config file's content, or the same for -f.
func (a *app) installation() (*config.Installation, error) {
	if err := a.checkInputFlags(false); err != nil {
		return nil, err
	}
	installation, err := a.readConfig()
	if err != nil {
		return nil, err
	}
	return installation, a.input.chart.applyTo(installation)
}

func (a *app) installationOfFlags() *config.Installation {
	namespace, _, _ := a.connection.ToRawKubeConfigLoader().Namespace()
	release := config.Release{Name: cmp.Or(a.input.name, source.CatalogueName(a.input.sources[0])), Namespace: namespace}
	for _, ref := range a.input.sources {
		release.Sources = append(release.Sources, config.Source{Ref: ref})
	}
	return &config.Installation{Releases: []config.Release{release}}
}

func (a *app) checkInputFlags(needsName bool) error {
	switch in := a.input; {
	case in.hasConfig() && len(in.sources) > 0:
		return badInput("give -f or -c, not both")
	case !in.hasConfig() && len(in.sources) == 0:
		return badInput("give the release's source with -f, or a config file with -c")
	case in.hasConfig() && slices.Contains(in.configs, ""):
		return badInput("one -c is empty, as from a variable that is not set; give its file, or leave it out")
	case in.name != "":
		return checkName(in.name)
	case needsName && !in.hasConfig() && source.CatalogueName(in.sources[0]) == "":
		return badInput("give the release a name with --name, so that two releases never prune each other")
	}
	return nil
}

func (a *app) readConfig() (*config.Installation, error) {
	if !a.input.hasConfig() {
		return a.installationOfFlags(), nil
	}
	installation, err := source.ReadConfig(a.stdin, a.input.configs...)
	if err != nil {
		return nil, exitError{exitBadInput, err}
	}
	if a.input.name == "" {
		return installation, nil
	}
	var names []string
	for _, release := range installation.Releases {
		names = append(names, release.Name)
	}
	at := slices.Index(names, a.input.name)
	if at < 0 {
		return nil, badInput("%s has no release %s; the nearest name is %q",
			a.input.configNames(), a.input.name, config.Nearest(a.input.name, names))
	}
	a.loadSiblings = a.siblingLoader(*installation)
	installation.Releases = installation.Releases[at : at+1]
	return installation, nil
}

func (a *app) loader(settings *viper.Viper) *source.Loader {
	loader := &source.Loader{Stdin: a.stdin, Mirror: settings.GetString("mirror")}
	if cache, err := os.UserCacheDir(); err == nil {
		loader.CacheDir = filepath.Join(cache, "staged-installer", "sources")
	}
	if !a.input.offline {
		loader.Secrets = a.secretReader(settings.GetString("state-namespace"))
	}
	return loader
}

// originLoader is for a command without a cluster that prepares sources. The file's own mirror most likely lacks them yet.
func (a *app) originLoader(installation *config.Installation) *source.Loader {
	a.input.offline, installation.Mirror = true, ""
	return a.loader(a.settingsFor(installation, config.Release{}))
}
