package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/rollout"
)

// checkCluster refuses a config that is bound to another cluster. No flag leaves it out.
// It asks only once, so that an API server's restart does not make a daemon's config invalid.
func (a *app) checkCluster(ctx context.Context, installation *config.Installation) error {
	if installation.Cluster == "" {
		return nil
	}
	if a.input.clusterID == "" {
		installer, err := a.connect()
		if err != nil {
			return err
		}
		if a.input.clusterID, err = a.clusterID(ctx, installer); err != nil {
			return fmt.Errorf("%s: cluster cannot be checked: %w", installation.PlaceOf("cluster"), err)
		}
	}
	if !strings.EqualFold(installation.Cluster, a.input.clusterID) {
		return badInput("wrong-cluster: %s is for cluster %s, and this is cluster %s; "+
			"choose the right one with --context or --kubeconfig, or correct the key if the cluster was made anew",
			installation.PlaceOf("cluster"), installation.Cluster, a.input.clusterID)
	}
	return nil
}

func (a *app) clusterID(ctx context.Context, installer *rollout.Installer) (string, error) {
	timeout := cmp.Or(a.request.Timeout, rollout.DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", cluster.ErrTimeout, timeout))
	defer cancel()
	return installer.Client.ID(ctx)
}
