package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/staged-installer/installer/internal/config"
)

// The annotations of a command.
const (
	// ignores lists the flags that it shares with others, and that have no effect on it. "login" stands for app.loginFlags.
	ignores = "ignores"
	// takesName is set if its first argument is a release.
	takesName = "takes-name"
)

// The values of the annotation ignores. The kubeconfig's namespace is a chart's, also without a cluster.
const (
	rendersOffline = "login state-namespace"
	onlyDownloads  = rendersOffline + " kubeconfig context namespace"
	needsNothing   = onlyDownloads + " timeout"
)

// commandLine is the flags that were typed, each with all its values. A variable may be meant for another command,
// so only these are held against the user.
type commandLine map[string][]string

// refuse returns an error if one of the flags was typed. Where says in which use of the command it would be ignored.
func (line commandLine) refuse(where string, names ...string) error {
	for _, name := range names {
		if line[name] != nil {
			return badInput("--%s has no effect %s; leave it out", name, where)
		}
	}
	return nil
}

// readFlags completes a command's flags from their variables, and checks what all commands have in common.
func (a *app) readFlags(command *cobra.Command, arguments []string) error {
	a.flags, a.typed = command.Flags(), commandLine{}
	// Cobra has parsed these once, so this cannot fail. It sets nothing.
	_ = a.flags.ParseAll(a.args, func(flag *pflag.Flag, value string) error {
		a.typed[flag.Name] = append(a.typed[flag.Name], value)
		return nil
	})
	named := len(arguments) > 0 && command.Annotations[takesName] != ""
	err := errors.Join(a.checkRepeats(), a.readVariables(named), a.checkCommonFlags(command))
	a.scope.Namespace, a.started = *a.connection.Namespace, err == nil
	return err
}

// checkRepeats does not quote the values, since one may be a token.
func (a *app) checkRepeats() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(a.typed)) {
		_, repeatable := a.flags.Lookup(name).Value.(pflag.SliceValue)
		if !repeatable && len(slices.Compact(slices.Clone(a.typed[name]))) > 1 {
			errs = append(errs, fmt.Errorf("--%s is given twice with different values; give it once", name))
		}
	}
	return errors.Join(errs...)
}

func variableOf(flag *pflag.Flag) string {
	return "INSTALLER_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// readVariables stores each variable that wins in its flag. That reaches the flags that libraries own, such as
// kubectl's, and finds a value that does not parse, which viper would read as zero.
func (a *app) readVariables(named bool) error {
	settings := viper.New()
	var errs []error
	a.flags.VisitAll(func(flag *pflag.Flag) {
		_ = settings.BindEnv(flag.Name, variableOf(flag)) // It fails only without a name.
		if flag.Changed || !settings.IsSet(flag.Name) || a.isOverruled(flag.Name, named) {
			return
		}
		// The parser's error would quote the value, which may be a token.
		if a.flags.Set(flag.Name, settings.GetString(flag.Name)) != nil {
			errs = append(errs, fmt.Errorf("%s is not a valid %s", variableOf(flag), strings.TrimSuffix(flag.Value.Type(), "func")))
		}
	})
	return errors.Join(errs...)
}

// isOverruled reports whether a variable gives way to another way of naming the release on the command line.
func (a *app) isOverruled(flag string, named bool) bool {
	switch flag {
	case "config":
		// A command that reads no source may be for a release that has left the config.
		return a.flags.Changed("filename") || (named && a.flags.Lookup("filename") == nil)
	case "filename":
		return a.flags.Changed("config")
	}
	return flag == "name" && named
}

func (a *app) checkCommonFlags(command *cobra.Command) error {
	errs := []error{a.typed.refuse("on "+command.Name(), a.ignoredBy(command)...)}
	if a.output != "text" && a.output != "json" && a.output != "markdown" {
		errs = append(errs, errors.New("--output must be text or json, or for a plan markdown"))
	}
	if dryRun, _ := a.flags.GetBool("dry-run"); !dryRun && command.Name() != "plan" {
		for _, name := range []string{"diff", "verbose"} {
			if a.typed[name] != nil {
				errs = append(errs, fmt.Errorf("--%s needs --dry-run; without that, %s would run for real", name, command.Name()))
			}
		}
		if a.output == "markdown" {
			errs = append(errs, errors.New("--output markdown is for plan and for --dry-run"))
		}
	}
	if a.output != "text" {
		errs = append(errs, a.typed.refuse("with --output "+a.output+", which has everything", "verbose"))
	}
	if a.scope.Timeout != 0 && a.scope.Timeout < time.Millisecond {
		errs = append(errs, errors.New("--timeout must be a time such as 90s or 10m"))
	}
	if a.flags.Changed("state-namespace") && !config.IsName(a.scope.StateNamespace) {
		errs = append(errs, errors.New("--state-namespace must be the name of a namespace"))
	}
	if namespace := *a.connection.Namespace; namespace != "" && !config.IsName(namespace) {
		errs = append(errs, errors.New("--namespace must be the name of a namespace"))
	}
	return errors.Join(errs...)
}

func (a *app) ignoredBy(command *cobra.Command) []string {
	names := strings.Fields(command.Annotations[ignores])
	if strings.HasPrefix(command.CommandPath(), "installer completion") {
		names = strings.Fields(needsNothing + " output")
	}
	if slices.Contains(names, "login") {
		names = append(names, a.loginFlags...)
	}
	return names
}
