package state

import (
	"context"
	"maps"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// What a daemon cannot apply is told in the summary, since such a release may have no record yet.

const (
	notAppliedKey = "notApplied"
	maxNotApplied = 2 << 10
)

// Summary is what a release's summary says.
type Summary struct {
	// Installed is false for a release that is uninstalled, or only wanted.
	Installed bool
	// NotApplied is why a daemon cannot apply what is wanted of it, or "".
	NotApplied string
}

// Summaries returns those of all releases. A user who may not list them gets those of the named ones that it may read.
func (s *Store) Summaries(ctx context.Context, names []string) (map[string]Summary, error) {
	found, err := s.Client.List(ctx, cluster.ConfigMaps, s.Namespace, summaryLabel)
	if cluster.LacksRight(err) {
		err = nil
		for _, name := range names {
			if live, _ := s.Client.Get(ctx, cluster.ConfigMaps, object.NewRef(object.ConfigMap, s.Namespace, ObjectName(name))); live != nil {
				found = append(found, live)
			}
		}
	}
	summaries := map[string]Summary{}
	for _, live := range found {
		data := object.StringMap(live.Object, "data")
		if live.GetName() == ObjectName(data["release"]) {
			summaries[data["release"]] = Summary{Installed: data["outcome"] != "" && data["outcome"] != string(record.Uninstalled), NotApplied: data[notAppliedKey]}
		}
	}
	return summaries, err
}

// NoteNotApplied says why a daemon cannot apply a release, or with "" that it can. Why must hold no Secret's value.
// It writes only a difference.
func (s *Store) NoteNotApplied(ctx context.Context, release, why string) error {
	why = strings.ToValidUTF8(why[:min(len(why), maxNotApplied)], "")
	summaries := s.Client.Typed.CoreV1().ConfigMaps(s.Namespace)
	return s.Client.Retry(ctx, func() error {
		live, err := summaries.Get(ctx, ObjectName(release), metav1.GetOptions{})
		switch missing := apierrors.IsNotFound(err); {
		case missing && why == "", err == nil && live.Data[notAppliedKey] == why:
			return nil
		case missing:
			summary := newSummary(release, map[string]string{"release": release, notAppliedKey: why})
			_, err = summaries.Create(ctx, summary, metav1.CreateOptions{FieldManager: s.Manager})
		case err != nil:
		case why == "" && live.Data["outcome"] == "":
			err = summaries.Delete(ctx, live.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &live.ResourceVersion}})
		default:
			live.Data = labels.Merge(live.Data, labels.Set{notAppliedKey: why})
			maps.DeleteFunc(live.Data, func(key, value string) bool { return key == notAppliedKey && value == "" })
			_, err = summaries.Update(ctx, live, metav1.UpdateOptions{FieldManager: s.Manager})
		}
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return cluster.TryAgain(err)
		} else if webhook.Unanswered(err) != "" {
			return cluster.NoRetry(err)
		}
		return err
	})
}
