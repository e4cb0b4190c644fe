package state

import (
	"context"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// The summary is a ConfigMap beside the record, for those who may not read Secrets. No run relies on it.

const summaryLabel = "staged-installer/summary"

// summaryOf has no time and no message, so that it changes only with the release, and can hold nothing secret.
func summaryOf(rec *Record) map[string]string {
	data := map[string]string{"release": rec.Name, "outcome": string(rec.Outcome.Status), "revision": strconv.Itoa(rec.Current)}
	if revision := rec.Effective(); revision != nil {
		data["source"] = strings.Join(revision.Sources, "\n")
	}
	for key, value := range map[string]string{"namespace": rec.Namespace, "releaseName": rec.ReleaseName} {
		if value != "" {
			data[key] = value
		}
	}
	return data
}

// Summarise makes the summary match a record, and deletes that of a record which is gone. It writes only a difference.
func (s *Store) Summarise(ctx context.Context, rec *Record) error {
	return s.Client.Retry(ctx, func() error {
		write, err := s.summaryWrite(ctx, rec)
		// Without the dry-run, a policy that refuses the summary would get a write from every pass that has nothing to do.
		if write != nil && rec.stored != nil {
			err = write(cluster.DryRun)
		}
		if write != nil && err == nil {
			err = write(nil)
		}
		switch {
		case webhook.Unanswered(err) != "":
			return cluster.NoRetry(err)
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), rec.stored == nil && apierrors.IsNotFound(err):
			return cluster.TryAgain(err)
		}
		return err
	})
}

// summaryWrite returns the request that makes the summary match, or nil if it does.
func (s *Store) summaryWrite(ctx context.Context, rec *Record) (write func(dryRun []string) error, err error) {
	summaries, name := s.Client.Typed.CoreV1().ConfigMaps(s.Namespace), ObjectName(rec.Name)
	live, err := summaries.Get(ctx, name, metav1.GetOptions{})
	switch missing := apierrors.IsNotFound(err); {
	case missing && rec.stored == nil:
		return nil, nil
	case missing:
		return func(dryRun []string) error {
			options := metav1.CreateOptions{FieldManager: s.Manager, DryRun: dryRun}
			_, err := summaries.Create(ctx, newSummary(rec.Name, summaryOf(rec)), options)
			return err
		}, nil
	case err != nil:
		return nil, err
	case rec.stored == nil:
		return func(dryRun []string) error { return summaries.Delete(ctx, name, metav1.DeleteOptions{DryRun: dryRun}) }, nil
	}
	data := summaryOf(rec)
	// Once the daemon is gone, nothing is wanted any more.
	if why := live.Data[notAppliedKey]; why != "" && s.HasLeader(ctx) {
		data[notAppliedKey] = why
	}
	if maps.Equal(live.Data, data) {
		return nil, nil
	}
	live.Data = data
	return func(dryRun []string) error {
		_, err := summaries.Update(ctx, live, metav1.UpdateOptions{FieldManager: s.Manager, DryRun: dryRun})
		return err
	}, nil
}

// Summarised returns a record with the little that the summary says, which is nothing if there is none to read.
func (s *Store) Summarised(ctx context.Context, release string) *Record {
	rec := NewRecord(release)
	if summary, err := s.Client.Typed.CoreV1().ConfigMaps(s.Namespace).Get(ctx, ObjectName(release), metav1.GetOptions{}); err == nil {
		rec.Current, _ = strconv.Atoi(summary.Data["revision"])
		rec.Binding = record.Binding{Namespace: summary.Data["namespace"], ReleaseName: summary.Data["releaseName"]}
	}
	return rec
}

func newSummary(release string, data map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: ObjectName(release), Labels: map[string]string{summaryLabel: release}}, Data: data}
}
