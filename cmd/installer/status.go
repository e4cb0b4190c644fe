package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/state"
)

type statusOptions struct{ load.Flags }

func (a *app) statusCommand() *cobra.Command {
	var options statusOptions
	command := &cobra.Command{
		Use:         "status [NAME]",
		Short:       "Show each release's revision, health, webhooks, drift, kept edits and last failure",
		Example:     "  installer status\n  installer status -c installer.yaml",
		Args:        cobra.MaximumNArgs(1),
		Annotations: map[string]string{takesName: "true"},
		RunE: func(command *cobra.Command, args []string) error {
			if err := takeName(&options.Flags, args); err != nil {
				return err
			}
			return a.status(command.Context(), options)
		},
	}
	addConfigFlags(command, &options.Flags)
	return command
}

func (a *app) status(ctx context.Context, options statusOptions) error {
	installer, requests, err := a.installed(ctx, a.loader(options.Flags, false))
	if err != nil {
		return err
	}
	installer.Reads = cluster.NewReads()
	var statuses []*doctor.Status
	for _, request := range requests {
		records, err := recordsOf(ctx, installer.Reader(), request.Request, options.HasConfig())
		if err != nil {
			return err
		}
		for _, record := range records {
			status, err := doctor.StatusOf(ctx, installer, request, record)
			if err != nil {
				return err
			}
			statuses = append(statuses, status)
		}
	}
	statuses, err = doctor.WithNotApplied(ctx, installer, requests[0].Request, statuses)
	if err != nil {
		return err
	}
	id, err := installer.Reader().ClusterID(ctx, a.scope.Timeout)
	if apierrors.IsForbidden(err) {
		a.notice("the cluster's UID is left out, since this user may not list Namespaces")
	} else if err != nil {
		return err
	}
	a.answer(func() { a.out.StatusesJSON(id, statuses) }, func() {
		if id != "" {
			a.out.Line("cluster: %s\n", id)
		}
		paragraphs(a.out, statuses, a.out.Status)
		if len(statuses) == 0 && a.scope.Namespace != "" {
			a.out.Line("No release is installed in namespace %s.", a.scope.Namespace)
		} else if len(statuses) == 0 {
			a.out.Line("Namespace %s holds no releases.", requests[0].StateNamespace)
		}
	})
	if slices.ContainsFunc(statuses, func(status *doctor.Status) bool { return !status.Healthy() }) {
		return exitError{code: exitProblem}
	}
	return nil
}

// recordsOf returns an empty record for a release that the config or a daemon wants, and that is not installed.
func recordsOf(ctx context.Context, reader gather.Reader, request gather.Request, inConfig bool) ([]*state.Record, error) {
	if request.Release.Name == "" {
		return reader.RecordsIn(ctx, request)
	}
	record, err := reader.Record(ctx, request)
	if _, refused := errors.AsType[check.Refusal](err); refused && record == nil && (inConfig || doctor.IsWanted(ctx, reader, request)) {
		record, err = state.NewRecord(request.Release.Name), nil
	}
	return []*state.Record{record}, err
}
