package state

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// A record's annotations are set without the lock.
const (
	// SuspendAnnotation makes a daemon leave the release alone, whatever its value but "false".
	SuspendAnnotation = "staged-installer/suspend"
	// DaemonAnnotation marks a release that the state namespace's daemon manages.
	DaemonAnnotation = "staged-installer/daemon"
)

// LeaderLease is the Lease of the daemon's leader. No release's lock can have this name.
const LeaderLease = "staged-installer-leader"

// Suspends reports whether a record's annotations suspend its release.
func Suspends(annotations map[string]string) bool {
	value, set := annotations[SuspendAnnotation]
	return set && value != "false"
}

// Suspended reports whether a daemon must leave the release alone.
func (r *Record) Suspended() bool { return r.stored != nil && Suspends(r.stored.Annotations) }

// Managed reports whether a daemon manages the release.
func (r *Record) Managed() bool {
	return r.stored != nil && r.stored.Annotations[DaemonAnnotation] != ""
}

// Annotate sets an annotation on a release's record, or removes it for nil.
func (s *Store) Annotate(ctx context.Context, release, key string, value *string) error {
	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"annotations": {key: value}}})
	if err != nil {
		return err
	}
	err = s.Write(ctx, func() error {
		_, err := s.secrets().Patch(ctx, ObjectName(release), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: s.Manager})
		return err
	})
	if err != nil {
		return fmt.Errorf("annotating Secret/%s/%s: %w", s.Namespace, ObjectName(release), err)
	}
	return nil
}

// HasLeader reports whether a daemon has renewed its Lease within the last minute.
func (s *Store) HasLeader(ctx context.Context) bool {
	lease, err := s.Client.Typed.CoordinationV1().Leases(s.Namespace).Get(ctx, LeaderLease, metav1.GetOptions{})
	return err == nil && ptr.Deref(lease.Spec.HolderIdentity, "") != "" && lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < time.Minute
}

// ResumeCommand returns the command that ends a release's suspension.
func ResumeCommand(namespace, release string) string {
	return fmt.Sprintf("kubectl annotate -n %s secret %s %s-", namespace, ObjectName(release), SuspendAnnotation)
}
