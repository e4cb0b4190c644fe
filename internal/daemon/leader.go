package daemon

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/state"
)

// leaderless is how long a daemon waits for a leader before it writes without one.
const leaderless = time.Minute

var errLeadership = errors.New("the leadership changed")

// elect stands for election again after each loss, so that the daemon rides out an API server restart.
func (d *Daemon) elect(ctx context.Context) {
	// Outside deploy/ nothing else makes the namespace. Under the least roles it exists, and this is not tried.
	if namespaces, err := d.installer.Client.ListMetadata(ctx, cluster.Namespaces, "", "kubernetes.io/metadata.name="+d.store.Namespace); err == nil && len(namespaces) == 0 {
		if err := d.store.CreateNamespace(ctx); err != nil {
			d.log.Error("cannot create the state namespace", "error", err)
		}
	}
	for ctx.Err() == nil {
		leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta: metav1.ObjectMeta{Namespace: d.store.Namespace, Name: state.LeaderLease},
				Client:    d.installer.Client.Typed.CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: state.Identity()},
			},
			LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second, ReleaseOnCancel: true,
			Callbacks: leaderelection.LeaderCallbacks{
				OnStartedLeading: func(context.Context) { d.lead(true) },
				OnStoppedLeading: func() { d.lead(false) },
			},
		})
	}
}

func (d *Daemon) lead(leading bool) {
	if d.leading.Swap(leading) == leading {
		return
	}
	d.log.Info(errLeadership.Error(), "leading", leading)
	d.metrics.leader.Set(number(leading))
	for _, w := range d.allWorkers() {
		w.restart(errLeadership)
	}
}

// mayWrite is also true when no one can lead, as when a silent webhook guards Leases.
// Each release's own lock still keeps writers apart.
func (d *Daemon) mayWrite(ctx context.Context) bool {
	return d.leading.Load() || (time.Since(d.started) > leaderless && !d.store.HasLeader(ctx))
}
