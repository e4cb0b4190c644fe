package state_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/state"
)

// A process has one identity, so the tests play the other run by writing the Lease as it would.
const otherRun = "elsewhere/pid-1/ABCDEF"

func (e env) leaseMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: e.Name, Name: recordName}
}

func (e env) otherRunLocks(seconds int32) {
	spec := coordinationv1.LeaseSpec{
		HolderIdentity: new(otherRun), LeaseDurationSeconds: &seconds, RenewTime: new(metav1.NowMicro()),
	}
	e.Check(e.Client.Create(e.Context(), &coordinationv1.Lease{ObjectMeta: e.leaseMeta(), Spec: spec}))
}

func (e env) setHolder(holder string) {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"holderIdentity":%q}}`, holder))
	e.Check(e.Client.Patch(e.Context(), &coordinationv1.Lease{ObjectMeta: e.leaseMeta()}, patch))
}

func (e env) lease() (*coordinationv1.Lease, error) {
	return e.Typed.CoordinationV1().Leases(e.Name).Get(e.Context(), recordName, metav1.GetOptions{})
}

func (e env) wantHolder(want string) {
	e.Helper()
	lease, err := e.lease()
	if e.Check(err); ptr.Deref(lease.Spec.HolderIdentity, "") != want {
		e.Errorf("the holder is %q, want %q", ptr.Deref(lease.Spec.HolderIdentity, ""), want)
	}
}

// lock takes the lock until the end of the test. The function waits for its loss.
func (e env) lock(ctx context.Context, store *state.Store, waiting func(string)) (*state.Lock, func() error) {
	e.Helper()
	lost := make(chan error, 1)
	lock, err := store.Lock(ctx, release, waiting, func(err error) { lost <- err })
	e.Check(err)
	e.Cleanup(func() { lock.Release(ctx, false) })
	return lock, func() error {
		e.Eventually("the loss is reported", func() bool { return len(lost) > 0 })
		return <-lost
	}
}

func ignoreHolder(string) {}

func TestLockIsRenewedUntilReleased(t *testing.T) {
	e := begin(t)
	// A run that is told to stop still has gates to lift, so the lock must outlive its context.
	ctx, cancel := context.WithCancel(t.Context())
	lock, _ := e.lock(ctx, e.store, ignoreHolder)
	cancel()
	first, err := e.lease()
	e.Check(err)
	e.Eventually("the Lease is renewed twice", func() bool {
		lease, err := e.lease()
		e.Check(err)
		return lease.Spec.RenewTime.Unix() > first.Spec.RenewTime.Unix()+1
	})
	e.wantHolder(state.Identity())
	if e.Check(lock.Held()); lock.Waited() || first.ManagedFields[0].Manager != manager {
		t.Errorf("waited: %t; written by %s", lock.Waited(), first.ManagedFields[0].Manager)
	}
	lock.Release(ctx, false)
	e.wantHolder("")
}

func TestLockExcludesASecondRun(t *testing.T) {
	e := begin(t)
	e.otherRunLocks(3600)
	config, writes := e.RecordWrites(e.Config)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	tries := 0
	_, err := e.storeAs(config).Lock(ctx, release, func(string) {
		if tries++; tries == 2 {
			giveUp()
		}
	}, func(error) {})
	e.wantError(err, context.Canceled, "another run holds the lock: "+otherRun)
	if len(writes()) > 0 {
		t.Errorf("the second run wrote: %q", writes())
	}
}

func TestLockExcludesASecondPassOfThisProcess(t *testing.T) {
	e := begin(t)
	first, _ := e.lock(t.Context(), e.store, ignoreHolder)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	_, err := e.storeAs(e.Config).Lock(ctx, release, func(string) { giveUp() }, func(error) {})
	e.wantError(err, context.Canceled, "another run holds the lock: "+state.Identity())
	e.wantHolder(state.Identity())

	second, _ := e.lock(t.Context(), e.store, func(string) { first.Release(t.Context(), false) })
	first.Release(t.Context(), true)
	if e.wantHolder(state.Identity()); !second.Waited() {
		t.Error("the second pass would not know to plan anew")
	}
}

func TestLockIsHandedOver(t *testing.T) {
	e := begin(t)
	e.otherRunLocks(3600)
	var named string
	lock, _ := e.lock(t.Context(), e.store, func(holder string) {
		named = holder
		e.setHolder("")
	})
	if e.wantHolder(state.Identity()); named != otherRun || !lock.Waited() {
		t.Errorf("it named %q; waited: %t", named, lock.Waited())
	}
}

func TestLockOfAKilledRunIsTakenOver(t *testing.T) {
	e := begin(t)
	e.otherRunLocks(1)
	lock, _ := e.lock(t.Context(), e.store, ignoreHolder)
	if e.wantHolder(state.Identity()); !lock.Waited() {
		t.Error("the run would not know to plan anew")
	}
}

func TestLockTakenAwayIsLostForGood(t *testing.T) {
	e := begin(t)
	lock, loss := e.lock(t.Context(), e.store, ignoreHolder)
	e.setHolder(otherRun)
	e.wantError(loss(), state.ErrLockLost, otherRun)
	e.wantError(lock.Held(), state.ErrLockLost)
	lock.Release(t.Context(), true)
	e.wantHolder(otherRun)
}

func TestLockThatCannotBeRenewedIsLost(t *testing.T) {
	e := begin(t)
	var cut atomic.Bool
	store := e.storeAs(e.Proxy(e.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if cut.Load() {
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	}))
	lock, loss := e.lock(t.Context(), store, ignoreHolder)
	cut.Store(true)
	e.wantError(loss(), state.ErrLockLost, "could not be renewed")
	e.wantError(lock.Held(), state.ErrLockLost)
}

func TestLockSurvivesLostReplies(t *testing.T) {
	e := begin(t)
	lock, _ := e.lock(t.Context(), e.lossyStore(), ignoreHolder)
	if e.wantHolder(state.Identity()); lock.Waited() {
		t.Error("the run took its own Lease for another's")
	}
}

func TestLockWithoutTheRightIsNotAwaited(t *testing.T) {
	e := begin(t)
	_, err := e.storeAs(e.User("nobody")).Lock(t.Context(), release, ignoreHolder, func(error) {})
	e.wantError(err, nil, "Lease/"+e.Name+"/"+recordName, "forbidden")
}

func TestDeleteLease(t *testing.T) {
	e := begin(t)
	config, writes := e.RecordWrites(e.Config)
	if e.Check(e.storeAs(config).DeleteLease(t.Context(), release)); len(writes()) > 0 {
		t.Errorf("with no Lease to delete, it wrote: %q", writes())
	}
	e.otherRunLocks(1)
	e.Check(e.store.DeleteLease(t.Context(), release))
	if _, err := e.lease(); !apierrors.IsNotFound(err) {
		t.Errorf("the Lease is still there: %v", err)
	}
}
