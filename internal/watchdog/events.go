package watchdog

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// mostUnsent bounds the Events that wait for a webhook which guards Events too.
const mostUnsent = 100

// tell logs what has happened to a server, and raises an Event on its Service.
func (w *Watchdog) tell(server doctor.ProbedServer, eventType, reason, message string) {
	level := map[string]slog.Level{corev1.EventTypeNormal: slog.LevelInfo, corev1.EventTypeWarning: slog.LevelWarn}[eventType]
	w.log.Log(context.Background(), level, message, "server", server.Service.String(), "reason", reason)
	if w.DryRun {
		return
	}
	about, now := server.Service, metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(about.Namespace, metav1.NamespaceDefault), GenerateName: "staged-installer-watchdog."},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: about.GroupKind().WithVersion("v1").GroupVersion().String(), Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, UID: server.UID,
		},
		Type: eventType, Reason: reason, Message: report.EventText(w.search.Redactor, message), FirstTimestamp: now, LastTimestamp: now, Count: 1,
		Source: corev1.EventSource{Component: w.store.Manager, Host: state.Identity()},
	}
	w.unsent = append(w.unsent[max(len(w.unsent)+1-mostUnsent, 0):], event)
}

// sendEvents keeps those that a dead webhook refuses for a later round.
func (w *Watchdog) sendEvents(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	w.unsent = slices.DeleteFunc(w.unsent, func(event *corev1.Event) bool {
		_, err := w.search.Client.Typed.CoreV1().Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
		mayPassLater := err != nil && (webhook.Unanswered(err) != "" || ctx.Err() != nil || cluster.MayHeal(err))
		if !mayPassLater {
			w.warn("cannot raise an Event", err)
		}
		return !mayPassLater
	})
}
