package watchdog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// keepCopies stores each copy that has changed, and deletes that of a server which is no more.
func (w *Watchdog) keepCopies(ctx context.Context, round doctor.Round) {
	if w.DryRun {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, copyTimeout)
	defer cancel()
	copies, err := w.store.Copies(ctx)
	if w.warn("the copies cannot be read", err); err != nil {
		return
	}
	inNamespace := map[string]func() ([]*object.Object, error){}
	for _, server := range round.Servers {
		namespace, stored := server.Service.Namespace, copies[server.Service]
		if !slices.ContainsFunc(server.Webhooks, guardsConfigMapsIn(round.Admission, namespace)) && len(stored.ConfigMaps) == 0 {
			continue
		}
		delete(copies, server.Service)
		if inNamespace[namespace] == nil {
			inNamespace[namespace] = sync.OnceValues(func() ([]*object.Object, error) { return w.search.Client.List(ctx, cluster.ConfigMaps, namespace, "") })
		}
		live, err := inNamespace[namespace]()
		if err == nil {
			err = w.keepCopy(ctx, round, server, stored, live)
		}
		w.warn("the ConfigMaps of "+server.Service.String()+" cannot be copied", err)
	}
	for _, orphan := range copies {
		w.warn("the copy for "+orphan.Service.String()+" cannot be deleted", w.dropIfRemoved(ctx, orphan))
	}
}

const copyTimeout = 8 * time.Second

func guardsConfigMapsIn(admission webhook.Admission, namespace string) func(webhook.Webhook) bool {
	return func(hook webhook.Webhook) bool {
		return namespace != "" && hook.Blocks() && hook.Guards(admission.KindRequest(webhook.Create, object.ConfigMap, namespace, hook.SelectedLabels()))
	}
}

// dropIfRemoved waits for the Service to go too, since some servers take their webhooks along when they stop.
func (w *Watchdog) dropIfRemoved(ctx context.Context, orphan state.StoredCopy) error {
	service, err := w.search.Client.Get(ctx, cluster.Services, orphan.Service)
	if err != nil || service != nil {
		return err
	}
	orphan.ConfigMaps = nil
	return w.store.PutCopy(ctx, orphan)
}

func (w *Watchdog) keepCopy(ctx context.Context, round doctor.Round, server doctor.ProbedServer, stored state.StoredCopy, live []*object.Object) error {
	next := nextCopy(stored.ConfigMaps, live, round.Time, func(o *object.Object) bool {
		return slices.ContainsFunc(server.Webhooks, func(hook webhook.Webhook) bool {
			return hook.Blocks() && hook.Guards(round.Admission.Request(webhook.Create, o))
		})
	})
	if server.Trouble == "" && slices.ContainsFunc(next, func(copied record.Copied) bool { return !copied.MissedAt.IsZero() }) {
		started, err := w.lastStart(ctx, server.Service)
		if err != nil {
			return err
		}
		next = slices.DeleteFunc(next, func(copied record.Copied) bool { return !copied.MissedAt.IsZero() && started.After(copied.MissedAt) })
	}
	if slices.EqualFunc(stored.ConfigMaps, next, func(a, b record.Copied) bool {
		return a.MissedAt.Equal(b.MissedAt) && object.Digest(a.Object) == object.Digest(b.Object)
	}) {
		return nil
	}
	stored.Service, stored.ConfigMaps = server.Service, next
	err := w.store.PutCopy(ctx, stored)
	if apierrors.IsNotFound(err) && len(next) > 0 {
		err = cmp.Or(w.store.CreateNamespace(ctx), w.store.PutCopy(ctx, stored))
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return nil // Another watchdog was first.
	}
	return err
}

// nextCopy has the guarded ConfigMaps as they are now, and those that are gone as they were.
func nextCopy(before []record.Copied, live []*object.Object, now time.Time, isGuarded func(*object.Object) bool) (next []record.Copied) {
	exists := map[string]bool{}
	for _, o := range live {
		exists[o.GetName()] = true
		// Kubernetes makes its own again, and a leader's lock changes all the time.
		isKept := o.GetName() != "kube-root-ca.crt" && o.GetAnnotations()[resourcelock.LeaderElectionRecordAnnotationKey] == ""
		if isKept && isGuarded(o) {
			o = o.DeepCopy()
			object.StripServerFields(o)
			object.Remove(o.Object, "metadata", "ownerReferences")
			object.Remove(o.Object, "metadata", "finalizers")
			next = append(next, record.Copied{Object: o})
		}
	}
	for _, copied := range before {
		if !exists[copied.Object.GetName()] {
			copied.MissedAt = cmp.Or(copied.MissedAt, now.UTC().Truncate(time.Second))
			next = append(next, copied)
		}
	}
	slices.SortFunc(next, func(a, b record.Copied) int { return strings.Compare(a.Object.GetName(), b.Object.GetName()) })
	return next
}

// lastStart returns when the youngest of a server's Ready pods began to run. What was gone by then, it can do without.
func (w *Watchdog) lastStart(ctx context.Context, service object.Ref) (last time.Time, err error) {
	live, err := w.search.Client.Get(ctx, cluster.Services, service)
	if err != nil || len(object.SelectorOf(live)) == 0 {
		return last, err
	}
	pods, err := w.search.Client.Pods(ctx, service.Namespace, cluster.Selector(object.SelectorOf(live)))
	for _, pod := range pods {
		if since := health.RunsSince(&pod); health.PodReady(&pod) && since.After(last) {
			last = since
		}
	}
	return last, err
}
