package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/rbac"
	"github.com/staged-installer/installer/internal/record"
)

type rbacOptions struct {
	load.Flags
	account  string
	readOnly bool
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
	return command
}

func (a *app) rbac(ctx context.Context, options rbacOptions) error {
	requests, err := a.offlineLoader(options.Flags).Releases(ctx)
	if err != nil {
		return err
	}
	account := options.account
	if options.readOnly && !a.flags.Changed("service-account") {
		account = "planner" // Under the installer's own name, these roles would replace its roles.
	}
	state := requests[0].StateNamespace
	namespace, name, qualified := strings.Cut(account, "/")
	if !qualified {
		namespace, name = state, account
	}
	if !config.IsName(namespace) || !config.IsName(name) {
		return badInput("--service-account must be NAME or NAMESPACE/NAME")
	}
	needs := rbac.NewNeeds(state)
	var releases []record.Release
	for _, request := range requests {
		needs.Add(request.Release, request.Options.CreateNamespace)
		needs.AddPullSecrets(request.PullSecrets)
		releases = append(releases, request.Release)
	}
	if options.readOnly {
		needs = needs.ForReader(releases)
	}
	objects, err := needs.Roles(namespace, name)
	if err == nil {
		a.answer(func() { a.out.ObjectsJSON(objects) }, func() { err = a.out.Objects(objects) })
	}
	return err
}
