package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/rollout"
)

type renderOptions struct{ load.Flags }

func (a *app) renderCommand() *cobra.Command {
	var options renderOptions
	command := &cobra.Command{
		Use:         "render",
		Short:       "Print the final YAML, Secrets included. Needs no cluster",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: rendersOffline},
		RunE: func(command *cobra.Command, _ []string) error {
			options.Chart.Offline.Printed = true
			requests, err := a.offlineLoader(options.Flags).Releases(command.Context())
			if err != nil {
				return err
			}
			var objects []*object.Object
			for _, request := range requests {
				rendered, err := a.rendered(options, request)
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
	addInputFlags(command, &options.Flags)
	addOfflineFlags(command, &options.Flags)
	addSkipFlag(command, &options.Flags)
	return command
}

// rendered fills in namespaces, but never from the kubeconfig: the output must be the same on every machine.
func (a *app) rendered(options renderOptions, request rollout.ApplyRequest) ([]*object.Object, error) {
	release := request.Release
	if !options.HasConfig() {
		release.Namespace = a.scope.Namespace
	}
	for _, finding := range request.Findings {
		if finding.Severity == check.Error {
			return nil, badInput("%s: %s: %s; %s", finding.Code, finding.Object, finding.Message, finding.Fix)
		}
	}
	desired, collisions := facts.Resolve(release, object.APIs{})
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
