package load

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// Flags is what a command line and its variables say of releases. What is empty or nil is left to the config file.
type Flags struct {
	Scope
	Sources, Configs  []string
	Name, ReleaseName string
	Mirror            string
	Chart             ChartFlags

	HighAvailability, CreateNamespace *bool
	SkipChecks                        []string
	MaxObjectSize                     string
	// Upgrade is nil for a command that makes none, and so also ignores those keys of the file.
	Upgrade *UpgradeFlags
}

// Scope holds the flags that all commands share.
type Scope struct {
	Namespace, StateNamespace string
	Timeout                   time.Duration
}

// DefaultStateNamespace holds the state unless a flag or the file names another.
const DefaultStateNamespace = "installer-system"

// UpgradeFlags steer an upgrade.
type UpgradeFlags struct {
	Strategy                                                        plan.Strategy
	Force, Adopt, AllowMassPrune, MigrateStorage, RollbackOnFailure *bool
}

// ChartFlags choose a chart and its values.
type ChartFlags struct {
	Repo, Version string
	Values        chart.ValueFlags
	SkipCRDs      *bool
	// Offline stands in for the cluster in commands that have none.
	Offline chart.Cluster
}

// HasConfig reports whether a config file is named.
func (f Flags) HasConfig() bool { return cmp.Or(f.Configs...) != "" }

// HasInput reports whether a config file or a source is named.
func (f Flags) HasInput() bool { return f.HasConfig() || len(f.Sources) > 0 }

// ConfigNames names the config files in a message.
func (f Flags) ConfigNames() string {
	var names []string
	for _, path := range f.Configs {
		names = append(names, source.Name(path))
	}
	return strings.Join(names, " + ")
}

// request is the one way from flags and a release's entry in the file to a request. That has no objects yet,
// and no namespace unless one was given.
func (f Flags) request(installation *config.Installation, release config.Release) (request rollout.ApplyRequest, err error) {
	request.Release = record.Release{
		Name: release.Name, DependsOn: release.DependsOn,
		Namespace: cmp.Or(f.Namespace, release.Namespace), ReleaseName: cmp.Or(f.ReleaseName, release.ReleaseName),
	}
	request.Timeout = cmp.Or(f.Timeout, release.Timeout)
	request.StateNamespace = f.stateNamespace(installation)
	options := &request.Options
	options.Strategy = plan.InPlace
	options.CreateNamespace = ptr.Deref(f.CreateNamespace, release.CreateNamespace)
	if upgrade := f.Upgrade; upgrade != nil {
		options.Strategy = cmp.Or(upgrade.Strategy, plan.Strategy(release.Strategy), plan.InPlace)
		options.Force = ptr.Deref(upgrade.Force, release.Force)
		options.Adopt = ptr.Deref(upgrade.Adopt, release.Adopt)
		options.AllowMassPrune = ptr.Deref(upgrade.AllowMassPrune, release.AllowMassPrune)
		options.MigrateStorage = ptr.Deref(upgrade.MigrateStorage, release.MigrateStorage)
		request.RollBack = rollbackPolicy(cmp.Or(upgrade.RollbackOnFailure, release.RollbackOnFailure))
	}
	if options.Force && options.Strategy != plan.Replacing {
		return request, badInput("--force only has a meaning with --strategy replace")
	}
	request.SkipChecks = f.SkipChecks
	if f.SkipChecks == nil {
		request.SkipChecks = release.SkipChecks
	}
	request.MaxObjectSize, err = parseSize(cmp.Or(f.MaxObjectSize, release.MaxObjectSize))
	return request, cmp.Or(checkCodes(request.SkipChecks), err)
}

func rollbackPolicy(onFailure *bool) rollout.RollbackPolicy {
	switch {
	case onFailure == nil:
		return rollout.AfterOutage
	case *onFailure:
		return rollout.AfterAnyFailure
	}
	return rollout.Never
}

func (f Flags) stateNamespace(installation *config.Installation) string {
	return cmp.Or(f.StateNamespace, installation.StateNamespace, DefaultStateNamespace)
}

func checkCodes(skipped []string) error {
	var codes []string
	for _, code := range check.Codes {
		codes = append(codes, string(code))
	}
	for _, code := range skipped {
		if !slices.Contains(codes, code) {
			return badInput("there is no check %q to skip; the nearest is %q", code, config.Nearest(code, codes))
		}
	}
	return nil
}

func parseSize(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	size, err := resource.ParseQuantity(text)
	if err != nil || size.Value() < 1 {
		return 0, badInput("the largest object size must be a number of bytes such as 3Mi, not %q", text)
	}
	return int(size.Value()), nil
}

// Check finds the flags that contradict each other. NeedsName is for a command that reads or writes a record.
func (f Flags) Check(needsName bool) error {
	switch {
	case f.HasConfig() && len(f.Sources) > 0:
		return badInput("give -f or -c, not both")
	case !f.HasInput():
		return badInput("give the release's source with -f, or a config file with -c")
	case f.HasConfig() && slices.Contains(f.Configs, ""):
		return badInput("one -c is empty, as from a variable that is not set; give its file, or leave it out")
	case f.ReleaseName != "" && !config.IsHelmName(f.ReleaseName):
		return badInput("--release-name %q must be %s", f.ReleaseName, config.HelmNameRule)
	case f.Name != "":
		return checkName(f.Name)
	case needsName && !f.HasConfig() && source.CatalogueName(f.Sources[0]) == "":
		return badInput("give the release a name with --name, so that two releases never prune each other")
	}
	return nil
}

func checkName(name string) error {
	if !config.IsName(name) {
		return badInput("release name %q must be %s", name, config.NameRule)
	}
	return nil
}
