package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show each release's revision, health, webhooks, drift, kept edits and last failure",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(command *cobra.Command, args []string) error { return a.status(command.Context(), args) },
	}
}

func (a *app) status(ctx context.Context, names []string) error {
	installer, err := a.connect()
	if err != nil {
		return err
	}
	records, err := a.recordsOf(ctx, installer, names)
	if err != nil {
		return err
	}
	installer.Reads = cluster.NewReads()
	statuses := make([]*rollout.Status, len(records))
	for i, record := range records {
		if statuses[i], err = installer.Status(ctx, a.request, record); err != nil {
			return err
		}
	}
	id, err := a.clusterID(ctx, installer)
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
		if len(statuses) == 0 {
			a.out.Line("Namespace %s holds no releases.", a.request.Options.StateNamespace)
		}
	})
	if slices.ContainsFunc(statuses, func(status *rollout.Status) bool { return !status.Healthy() }) {
		return exitError{code: exitProblem}
	}
	return nil
}

func (a *app) recordsOf(ctx context.Context, installer *rollout.Installer, names []string) ([]*state.Record, error) {
	request := a.request
	if len(names) == 0 {
		return installer.Records(ctx, request)
	}
	request.Release.Name = names[0]
	record, err := installer.Record(ctx, request)
	return []*state.Record{record}, err
}
