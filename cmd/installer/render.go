package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

func (a *app) renderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "render",
		Short: "Print the final YAML, Secrets included. Needs no cluster",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			requests, err := a.loadOffline(command.Context())
			if err != nil {
				return err
			}
			var objects []*object.Object
			for _, request := range requests {
				rendered, err := a.rendered(request.Release)
				if err != nil {
					return err
				}
				objects = append(objects, rendered...)
				for _, finding := range request.Findings {
					a.notice(finding.Object + ": " + finding.Message)
				}
			}
			a.answer(func() { a.out.ObjectsJSON(objects) }, func() { err = a.out.Objects(objects) })
			return err
		},
	}
	a.addInputFlags(command)
	a.addOfflineFlags(command)
	return command
}

// rendered fills in namespaces, but never from the kubeconfig: the output must be the same on every machine.
func (a *app) rendered(release plan.Release) ([]*object.Object, error) {
	if !a.input.hasConfig() {
		release.Namespace = *a.connection.Namespace
	}
	desired, collisions := plan.Resolve(release, plan.APIs{})
	if len(collisions) > 0 {
		return nil, exitError{exitBadInput, errors.Join(collisions...)}
	}
	var objects []*object.Object
	for _, d := range desired {
		// Whoever pipes manifests through here into kubectl must not get a Job that is meant for an uninstall.
		if d.Hook && release.Chart == nil && !object.RunsOn(d.Object, object.OnInstall, object.OnUpgrade) {
			continue
		}
		labels := d.Object.GetLabels()
		if delete(labels, object.ReleaseLabel); len(labels) == 0 {
			labels = nil
		}
		d.Object.SetLabels(labels)
		objects = append(objects, d.Object)
	}
	return objects, nil
}
