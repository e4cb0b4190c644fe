package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rbac"
)

func (a *app) rbacCommand() *cobra.Command {
	var account string
	var readOnly bool
	command := &cobra.Command{
		Use:     "rbac",
		Short:   "Print the least roles that can install, upgrade and remove the releases. Needs no cluster",
		Example: "  installer rbac -c deploy/job/installer.yaml > deploy/base/roles.yaml",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			requests, err := a.loadOffline(command.Context())
			if err != nil {
				return err
			}
			if readOnly && !a.flags.Changed("service-account") {
				account = "planner" // Under the installer's own name, these roles would replace its roles.
			}
			state := requests[0].Options.StateNamespace
			namespace, name, qualified := strings.Cut(account, "/")
			if !qualified {
				namespace, name = state, account
			}
			if !config.IsName(namespace) || !config.IsName(name) {
				return badInput("--service-account must be NAME or NAMESPACE/NAME")
			}
			needs := rbac.NewNeeds(state)
			var releases []plan.Release
			for _, request := range requests {
				needs.Add(request.Release, request.Options.CreateNamespace)
				needs.AddPullSecrets(request.PullSecrets)
				releases = append(releases, request.Release)
			}
			if readOnly {
				needs = needs.ForReader(releases)
			}
			objects, err := needs.Roles(namespace, name)
			if err == nil {
				a.answer(func() { a.out.ObjectsJSON(objects) }, func() { err = a.out.Objects(objects) })
			}
			return err
		},
	}
	a.addInputFlags(command)
	a.addOfflineFlags(command)
	command.Flags().BoolVar(&a.request.Options.CreateNamespace, "create-namespace", false, "also allow creating namespaces that the release uses and does not ship")
	command.Flags().StringVar(&account, "service-account", "installer", "NAME, in the state namespace, or NAMESPACE/NAME of the account to bind")
	command.Flags().BoolVar(&readOnly, "read-only", false, "print the roles that can only read all that a plan needs, for the account planner")
	return command
}
