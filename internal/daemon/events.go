package daemon

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/state"
)

const (
	normal  = corev1.EventTypeNormal
	warning = corev1.EventTypeWarning

	longestEvent = 1024
)

// event raises a Kubernetes Event on a release's record, or for "" on the leader's Lease. It tries once.
func (d *Daemon) event(ctx context.Context, release, kind, reason, message string) {
	about := corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: d.store.Namespace, Name: state.ObjectName(release)}
	if release == "" {
		about.APIVersion, about.Kind, about.Name = "coordination.k8s.io/v1", "Lease", state.LeaderLease
	}
	message = report.Printable(d.installer.Redactor.Redact(message))
	now := metav1.Now()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, err := d.installer.Client.Typed.CoreV1().Events(about.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "staged-installer-"}, InvolvedObject: about,
		Type: kind, Reason: reason, Message: strings.ToValidUTF8(message[:min(len(message), longestEvent)], ""),
		Source: corev1.EventSource{Component: "staged-installer"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	if err != nil {
		d.log.Warn("cannot raise an Event", "error", err)
	}
}
