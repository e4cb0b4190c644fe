package daemon

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	eventrecord "k8s.io/client-go/tools/record"

	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/state"
)

// startRecorder sends Events in the background until ctx ends. It does without client-go's own sink, which patches
// an Event that repeats: the daemon's role only allows it to create them.
func (d *Daemon) startRecorder(ctx context.Context) {
	broadcaster := eventrecord.NewBroadcaster(eventrecord.WithContext(ctx))
	d.recorder = broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "staged-installer"})
	broadcaster.StartEventWatcher(func(event *corev1.Event) {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		events := d.installer.Client.Typed.CoreV1().Events(event.Namespace)
		if _, err := events.Create(ctx, event, metav1.CreateOptions{}); err != nil {
			d.log.Warn("cannot raise an Event", "error", err)
		}
	})
}

// event raises an Event on a release's record, or for "" on the leader's Lease.
func (d *Daemon) event(release, eventType, reason, message string) {
	about := &corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Name: state.ObjectName(release)}
	if release == "" {
		about = &corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Name: state.LeaderLease}
	}
	about.Namespace = d.store.Namespace
	d.recorder.Event(about, eventType, reason, report.EventText(d.installer.Redactor, message))
}
