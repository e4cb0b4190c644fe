package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/rollout"
)

// requestOf returns what a command line asks for. Words such as NAME=VALUE are variables; keys are the release's.
func requestOf(t *testing.T, line, keys string) (rollout.ApplyRequest, error) {
	path := filepath.Join(t.TempDir(), "installer.yaml")
	file := "{apiVersion: staged-installer/v1, kind: Installation, stateNamespace: file,\n" +
		"releases: [{name: a, sources: [{ref: '-'}], " + keys + "}]}"
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"load", "-c", path}
	verb, line, _ := strings.Cut(line, " ")
	upgrades := verb == "apply"
	for word := range strings.FieldsSeq(line) {
		if name, value, _ := strings.Cut(word, "="); strings.HasPrefix(name, "INSTALLER_") {
			t.Setenv(name, value)
		} else {
			args = append(args, word)
		}
	}
	a := newApp(strings.NewReader("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), io.Discard, io.Discard)
	a.report = func(apply.Event) {}
	root := a.rootCommand()
	var flags load.Flags
	var requests []rollout.ApplyRequest
	command := &cobra.Command{Use: "load", RunE: func(*cobra.Command, []string) (err error) {
		requests, err = a.offlineLoader(flags).Releases(t.Context())
		return err
	}}
	if upgrades {
		addPassFlags(command, &flags)
	} else {
		addInputFlags(command, &flags)
	}
	root.AddCommand(command)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		return rollout.ApplyRequest{}, err
	}
	return requests[0], nil
}

func TestFlagWinsOverVariableAndVariableOverFile(t *testing.T) {
	const keys = "namespace: file, timeout: 1m, strategy: replace, adopt: true, maxObjectSize: 1Ki, " +
		"skipChecks: [lease-stale]"
	const variables = "INSTALLER_NAMESPACE=variable INSTALLER_STATE_NAMESPACE=variable INSTALLER_TIMEOUT=2m " +
		"INSTALLER_STRATEGY=in-place INSTALLER_ADOPT=false INSTALLER_MAX_OBJECT_SIZE=2Ki " +
		"INSTALLER_SKIP_CHECK=gate-left,suspended"
	const flags = " -n flag --state-namespace flag --timeout 3m --strategy replace --adopt --max-object-size 3Ki " +
		"--skip-check suspended"
	for _, test := range []struct{ name, line, keys, want string }{
		{"default", "apply", "", "default file 0s in-place false 0 []"},
		{"file", "apply", keys, "file file 1m0s replace true 1024 [lease-stale]"},
		{"variable", "apply " + variables, keys, "variable variable 2m0s in-place false 2048 [gate-left suspended]"},
		{"flag", "apply " + variables + flags, keys, "flag flag 3m0s replace true 3072 [suspended]"},
		{"a variable is parsed as its flag is", `apply INSTALLER_SKIP_CHECK="suspended"`, keys,
			"file file 1m0s replace true 1024 [suspended]"},
		{"empty values", "apply INSTALLER_STRATEGY= --max-object-size= --skip-check=", keys,
			"file file 1m0s replace true 1024 []"},
		{"repair makes no upgrade", "repair INSTALLER_ADOPT=true", keys + ", force: true",
			"file file 1m0s in-place false 1024 [lease-stale]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			request, err := requestOf(t, test.line, test.keys)
			options := request.Options
			got := fmt.Sprintf("%s %s %s %s %t %d %v", request.Release.Namespace, request.StateNamespace,
				request.Timeout, options.Strategy, options.Adopt, request.MaxObjectSize, request.SkipChecks)
			if err != nil || got != test.want {
				t.Errorf("got %s (%v), want %s", got, err, test.want)
			}
		})
	}
}

func TestVariableThatDoesNotParseIsBadInput(t *testing.T) {
	for _, variable := range []string{"INSTALLER_TIMEOUT", "INSTALLER_ADOPT", "INSTALLER_STRATEGY"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "hunter2")
			var output strings.Builder
			code := newApp(nil, &output, &output).execute(t.Context(), []string{"doctor", "--offline"})
			text := output.String()
			if code != exitBadInput || !strings.Contains(text, variable) || strings.Contains(text, "hunter2") {
				t.Errorf("exit %d: %s", code, text)
			}
		})
	}
}
