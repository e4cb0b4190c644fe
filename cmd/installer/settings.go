package main

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/staged-installer/installer/internal/config"
)

func variableOf(flag *pflag.Flag) string {
	return "INSTALLER_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// bind makes viper rank a flag above its variable. It can fail only for a nil flag or an empty name.
func bind(settings *viper.Viper, flag *pflag.Flag) {
	_ = settings.BindPFlag(flag.Name, flag)
	_ = settings.BindEnv(flag.Name, variableOf(flag))
}

// settingsFor returns a release's flat settings by flag name. A flag wins over its variable, and that over the file.
// Viper gets no other part of the file: it lower-cases keys and splits them at dots.
func (a *app) settingsFor(installation *config.Installation, release config.Release) *viper.Viper {
	settings := viper.New()
	a.flags.VisitAll(func(flag *pflag.Flag) {
		// An empty value, as from --mirror="$UNSET", leaves the choice to the file.
		if flag.Value.String() != "" {
			bind(settings, flag)
		}
	})
	_ = settings.MergeConfigMap(a.fileSettings(installation, release)) // It never fails.
	return settings
}

// fileSettings returns the keys that the file sets, under the names of their flags.
func (a *app) fileSettings(installation *config.Installation, release config.Release) map[string]any {
	keys := map[string]any{
		"state-namespace":  installation.StateNamespace,
		"mirror":           installation.Mirror,
		"namespace":        release.Namespace,
		"timeout":          release.Timeout,
		"create-namespace": release.CreateNamespace,
		"skip-check":       release.SkipChecks,
		"max-object-size":  release.MaxObjectSize,
	}
	if release.HighAvailability != nil {
		keys["high-availability"] = *release.HighAvailability
	}
	// These keys steer an upgrade, so a command that makes none, such as repair, ignores them.
	if a.flags.Lookup("strategy") != nil {
		keys["strategy"] = release.Strategy
		keys["force"] = release.Force
		keys["adopt"] = release.Adopt
		keys["allow-mass-prune"] = release.AllowMassPrune
		keys["migrate-storage"] = release.MigrateStorage
		keys["rollback-on-failure"] = release.RollbackOnFailure
	}
	maps.DeleteFunc(keys, func(_ string, value any) bool { return value == "" })
	return keys
}

// readFlags completes a command's flags from their variables, and checks those that all commands have.
func (a *app) readFlags(command *cobra.Command) error {
	a.flags = command.Flags()
	err := errors.Join(a.readVariables(), a.checkCommonFlags(), a.readReviewFlags(command))
	a.started = err == nil
	return err
}

// readVariables stores each variable that wins in its flag. That reaches the flags that libraries own, such as
// kubectl's, and finds a value that does not parse, which viper would read as zero.
func (a *app) readVariables() error {
	settings := viper.New()
	var errs []error
	a.flags.VisitAll(func(flag *pflag.Flag) {
		bind(settings, flag)
		if flag.Changed || !settings.IsSet(flag.Name) || a.isOverruled(flag.Name) {
			return
		}
		// The parser's error would quote the value, which may be a token.
		if a.flags.Set(flag.Name, settings.GetString(flag.Name)) != nil {
			errs = append(errs, fmt.Errorf("%s is not a valid %s", variableOf(flag), flag.Value.Type()))
		}
	})
	return errors.Join(errs...)
}

// isOverruled reports whether a variable for -f or -c gives way to the other one on the command line.
func (a *app) isOverruled(flag string) bool {
	return (flag == "config" && len(a.input.sources) > 0) || (flag == "filename" && a.input.hasConfig())
}

func (a *app) checkCommonFlags() error {
	var errs []error
	if a.output != "text" && a.output != "json" && a.output != "markdown" {
		errs = append(errs, errors.New("--output must be text or json, or for a plan markdown"))
	}
	if a.request.Timeout != 0 && a.request.Timeout < time.Millisecond {
		errs = append(errs, errors.New("--timeout must be a time such as 90s or 10m"))
	}
	if !config.IsName(a.request.Options.StateNamespace) {
		errs = append(errs, errors.New("--state-namespace must be the name of a namespace"))
	}
	return errors.Join(errs...)
}
