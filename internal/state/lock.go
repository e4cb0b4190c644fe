package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/webhook"
)

// A killed holder is succeeded within leaseDuration plus two jittered retries: under 20 s.
const (
	leaseDuration = 14 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = time.Second
)

// ErrLockLost means that another run may now be writing.
var ErrLockLost = errors.New("lost the release's lock")

// Lock is a held Lease.
type Lock struct {
	leases *leases
	name   string
	stop   context.CancelFunc
	ended  chan struct{}
	// endTurn lets in the next pass of this process.
	endTurn  func()
	released atomic.Bool
}

// Identity names this process to whoever waits for it.
var Identity = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s/pid-%d/%s", host, os.Getpid(), rand.Text()[:6])
})

// Lock waits for a release's Lease, and tells waiting who holds it. Lost is called if it is taken away.
func (s *Store) Lock(ctx context.Context, release string, waiting func(holder string), lost func(error)) (*Lock, error) {
	endTurn, waited, err := takeTurn(ctx, s.Namespace+"/"+release, waiting)
	if err != nil {
		return nil, fmt.Errorf("Lease/%s/%s: %w", s.Namespace, ObjectName(release), err)
	}
	// The Lease must outlive ctx: a run that is told to stop still has gates to lift.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	lock := &Lock{name: ObjectName(release), stop: stop, ended: make(chan struct{}), endTurn: endTurn, leases: &leases{
		LeaseInterface: s.Client.Typed.CoordinationV1().Leases(s.Namespace),
		store:          s, identity: Identity(), refused: make(chan error, 1), waiting: waiting, lost: lost, waited: waited,
	}}
	acquired := make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: lock.name},
			Client:    lock.leases, LockConfig: resourcelock.ResourceLockConfig{Identity: Identity()},
		},
		LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(acquired) },
			OnStoppedLeading: func() {
				if running.Err() == nil {
					lock.leases.lose(fmt.Errorf("%w: it could not be renewed for %s", ErrLockLost, renewDeadline))
				}
			},
		},
	})
	if err != nil {
		stop()
		endTurn()
		return nil, err
	}
	go func() {
		defer close(lock.ended)
		elector.Run(running)
	}()
	select {
	case <-acquired:
		return lock, nil
	case err = <-lock.leases.refused:
	case <-ctx.Done():
		err = fmt.Errorf("%w: %s", context.Cause(ctx), lock.leases.obstacle())
	}
	lock.Release(ctx, false)
	return nil, fmt.Errorf("Lease/%s/%s: %w", s.Namespace, lock.name, err)
}

// Held returns nil while no other run can have the lock. It goes by the clock, so it is also right
// for a process that has just woken from a pause. A lock that was never taken cannot be lost.
func (l *Lock) Held() error {
	if l == nil {
		return nil
	}
	l.leases.mu.Lock()
	defer l.leases.mu.Unlock()
	if l.leases.loss != nil {
		return l.leases.loss
	}
	// Without its monotonic reading, the time also counts a laptop's sleep.
	if time.Since(l.leases.renewed) > renewDeadline || time.Since(l.leases.renewed.Round(0)) > leaseDuration {
		return fmt.Errorf("%w: it was not renewed in time", ErrLockLost)
	}
	return nil
}

// Waited reports whether another run had the lock first.
func (l *Lock) Waited() bool {
	l.leases.mu.Lock()
	defer l.leases.mu.Unlock()
	return l.leases.waited
}

// Release gives the lock up, and with remove deletes the Lease. If that fails, the Lease expires.
func (l *Lock) Release(ctx context.Context, remove bool) {
	defer l.endTurn()
	l.stop()
	<-l.ended
	// After the first call, the Lease may be that of another pass with the same identity.
	if l.released.Swap(true) || l.Held() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*time.Second)
	defer cancel()
	_ = l.leases.store.Client.Retry(ctx, func() error {
		lease, err := l.leases.LeaseInterface.Get(ctx, l.name, metav1.GetOptions{})
		if err != nil || ptr.Deref(lease.Spec.HolderIdentity, "") != l.leases.identity {
			return err
		}
		if lease.Spec.HolderIdentity = nil; remove {
			err = l.leases.Delete(ctx, l.name, *metav1.NewRVDeletionPrecondition(lease.ResourceVersion))
		} else {
			_, err = l.leases.LeaseInterface.Update(ctx, lease, metav1.UpdateOptions{FieldManager: l.leases.store.Manager})
		}
		switch {
		case apierrors.IsConflict(err):
			return cluster.TryAgain(err) // A renewal was still on its way.
		case webhook.Unanswered(err) != "":
			return cluster.NoRetry(err)
		}
		return err
	})
}

// leases stands between client-go's elector and the server. It adds the field manager that an
// exemption asks for, and sees what the elector keeps to itself: errors, holders and renewals.
type leases struct {
	coordinationclient.LeaseInterface
	store    *Store
	identity string
	refused  chan error
	waiting  func(holder string)
	lost     func(error)

	mu      sync.Mutex
	renewed time.Time
	holder  string
	waited  bool
	failure error
	loss    error
}

func (l *leases) Leases(string) coordinationclient.LeaseInterface { return l }

func (l *leases) Get(ctx context.Context, name string, options metav1.GetOptions) (*coordinationv1.Lease, error) {
	lease, err := l.LeaseInterface.Get(ctx, name, options)
	if err != nil {
		l.note(err)
		return lease, err
	}
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	l.mu.Lock()
	held := !l.renewed.IsZero()
	l.holder, l.waited = holder, l.waited || (holder != "" && holder != l.identity)
	l.mu.Unlock()
	switch {
	case holder != l.identity && held:
		l.lose(fmt.Errorf("%w to %q", ErrLockLost, holder))
		return nil, ErrLockLost
	case holder != l.identity && holder != "":
		l.waiting(holder)
	}
	return lease, nil
}

func (l *leases) Create(ctx context.Context, lease *coordinationv1.Lease, _ metav1.CreateOptions) (*coordinationv1.Lease, error) {
	return l.write(func() (*coordinationv1.Lease, error) {
		return l.LeaseInterface.Create(ctx, lease, metav1.CreateOptions{FieldManager: l.store.Manager})
	})
}

func (l *leases) Update(ctx context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	return l.write(func() (*coordinationv1.Lease, error) {
		return l.LeaseInterface.Update(ctx, lease, metav1.UpdateOptions{FieldManager: l.store.Manager})
	})
}

func (l *leases) write(send func() (*coordinationv1.Lease, error)) (*coordinationv1.Lease, error) {
	sent := time.Now()
	lease, err := send()
	if err != nil {
		l.note(err)
		return lease, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewed = sent
	return lease, nil
}

func (l *leases) note(err error) {
	if apierrors.IsForbidden(err) || webhook.DeniedBy(err) != "" || webhook.Unanswered(err) != "" {
		select {
		case l.refused <- err:
		default:
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = err
}

func (l *leases) lose(err error) {
	l.mu.Lock()
	first := l.loss == nil
	if first {
		l.loss = err
	}
	l.mu.Unlock()
	if first {
		l.lost(err)
	}
}

func (l *leases) obstacle() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holder != "" || l.failure == nil {
		return fmt.Sprintf("another run holds the lock: %s", l.holder)
	}
	return l.failure.Error()
}

// DeleteLease removes the Lease that a killed uninstall left, once no run holds it.
func (s *Store) DeleteLease(ctx context.Context, release string) error {
	leases := s.Client.Typed.CoordinationV1().Leases(s.Namespace)
	if _, err := leases.Get(ctx, ObjectName(release), metav1.GetOptions{}); err != nil {
		return nil //nolint:nilerr // Most likely there is none, and a stray one does no harm.
	}
	lock, err := s.Lock(ctx, release, func(string) {}, func(error) {})
	if err == nil {
		lock.Release(ctx, true)
	}
	return err
}

// Holder names the run that has a release's lock, or returns "".
func (s *Store) Holder(ctx context.Context, release string) (string, error) {
	lease, err := s.Client.Typed.CoordinationV1().Leases(s.Namespace).Get(ctx, ObjectName(release), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return "", nil
	} else if err != nil || lease.Spec.RenewTime == nil || time.Since(lease.Spec.RenewTime.Time) > leaseDuration {
		return "", err
	}
	return ptr.Deref(lease.Spec.HolderIdentity, ""), nil
}
