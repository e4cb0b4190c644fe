package main

import (
	"cmp"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"
)

// A release build sets these with -ldflags.
var buildVersion, buildCommit string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && buildVersion == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(buildVersion, "dev")
}

func commit() string {
	if info, ok := debug.ReadBuildInfo(); ok && buildCommit == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return cmp.Or(buildCommit, "unknown")
}

func versionLine() string { return "installer " + version() + ", commit " + commit() }

// addVersionFlag leaves out cobra's -v, which kubectl's users would type for more logs.
func addVersionFlag(root *cobra.Command) {
	root.Version = versionLine()
	root.SetVersionTemplate("{{.Version}}\n")
	root.Flags().Bool("version", false, "print the version and commit")
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:         "version",
		Short:       "Print the version and commit",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: needsNothing},
		Run: func(*cobra.Command, []string) {
			a.answer(func() { a.out.FieldsJSON(map[string]string{"version": version(), "commit": commit()}) },
				func() { a.out.Line("%s", versionLine()) })
		},
	}
}

// buildIdentity changes with the program's source and libraries, since another build may decode the same input differently.
var buildIdentity = sync.OnceValue(func() string {
	identity := versionLine()
	if info, known := debug.ReadBuildInfo(); known {
		identity += info.Main.Sum
		for _, dependency := range info.Deps {
			identity += dependency.Sum
		}
	}
	return identity
})
