package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/rbac"
	"github.com/staged-installer/installer/internal/record"
)

type rbacOptions struct {
	load.Flags
	account            string
	readOnly, watchdog bool
}

func (a *app) rbacCommand() *cobra.Command {
	var options rbacOptions
	command := &cobra.Command{
		Use:         "rbac",
		Short:       "Print the least roles that can install, upgrade and remove the releases. Needs no cluster",
		Example:     "  installer rbac -c deploy/job/installer.yaml > deploy/base/roles.yaml",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: "login"},
		RunE:        func(command *cobra.Command, _ []string) error { return a.rbac(command.Context(), options) },
	}
	addInputFlags(command, &options.Flags)
	addOfflineFlags(command, &options.Flags)
	addSwitch(command.Flags(), &options.CreateNamespace, "create-namespace", "also allow creating namespaces that the release uses and does not ship")
	command.Flags().StringVar(&options.account, "service-account", "installer", "NAME, in the state namespace, or NAMESPACE/NAME of the account to bind")
	command.Flags().BoolVar(&options.readOnly, "read-only", false, "print the roles that can only read all that a plan needs, for the account planner")
	command.Flags().BoolVar(&options.watchdog, "watchdog", false, "print the roles of installer watchdog, for the account watchdog; it takes no source")
	return command
}

func (a *app) rbac(ctx context.Context, options rbacOptions) error {
	needs, state, err := a.needsOf(ctx, options)
	if err != nil {
		return err
	}
	// Under the installer's own name, these roles would replace its roles.
	account := options.account
	if options.readOnly && !a.flags.Changed("service-account") {
		account = "planner"
	} else if options.watchdog && !a.flags.Changed("service-account") {
		account = "watchdog"
	}
	namespace, name, qualified := strings.Cut(account, "/")
	if !qualified {
		namespace, name = state, account
	}
	if !config.IsName(namespace) || !config.IsName(name) {
		return badInput("--service-account must be NAME or NAMESPACE/NAME")
	}
	objects, err := needs.Roles(namespace, name)
	if err == nil {
		a.answer(func() { a.out.ObjectsJSON(objects) }, func() { err = a.out.Objects(objects) })
	}
	return err
}

func (a *app) needsOf(ctx context.Context, options rbacOptions) (needs *rbac.Needs, stateNamespace string, err error) {
	if options.watchdog {
		stateNamespace = cmp.Or(a.scope.StateNamespace, load.DefaultStateNamespace)
		others := []string{"filename", "config", "name", "namespace", "mirror", "read-only", "create-namespace", "kube-version", "api-versions", "timeout"}
		return rbac.OfWatchdog(stateNamespace), stateNamespace, a.typed.refuse("with --watchdog", slices.Concat(others, contentFlags)...)
	}
	requests, err := a.offlineLoader(options.Flags).Releases(ctx)
	if err != nil {
		return nil, "", err
	}
	needs = rbac.NewNeeds(requests[0].StateNamespace)
	var releases []record.Release
	for _, request := range requests {
		needs.Add(request.Release, request.Options.CreateNamespace)
		needs.AddPullSecrets(request.PullSecrets)
		releases = append(releases, request.Release)
	}
	if options.readOnly {
		needs = needs.ForReader(releases)
	}
	return needs, requests[0].StateNamespace, nil
}
