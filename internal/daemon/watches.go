package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// syncTimeout bounds the wait for a watch that may never start, as on a kind whose conversion webhook is down.
const syncTimeout = 5 * time.Second

// watches holds the metadata informers of one release. They only ever ask for a pass; no decision rests on them.
type watches struct {
	ctx     context.Context
	worker  *worker
	running map[cluster.Scope]context.CancelFunc
	synced  atomic.Pointer[map[cluster.Scope]cache.InformerSynced]
	// valuesFrom are the objects that hold values of the release's chart.
	valuesFrom []object.Ref
	// shipped holds the objects whose deletion is urgent.
	shipped atomic.Pointer[map[object.Ref]bool]
}

func newWatches(ctx context.Context, w *worker) *watches {
	ws := &watches{ctx: ctx, worker: w, running: map[cluster.Scope]context.CancelFunc{}}
	ws.synced.Store(&map[cluster.Scope]cache.InformerSynced{})
	return ws
}

// cover makes the informers match a release, and reports whether it had to start any.
func (ws *watches) cover(ctx context.Context, release record.Release) (grew bool, err error) {
	apis, err := ws.worker.installer.Client.Discover(ctx)
	if err != nil {
		return false, err
	}
	scopes, synced := ws.scopesOf(release, apis), maps.Clone(*ws.synced.Load())
	for scope, stop := range ws.running {
		if !scopes[scope] {
			stop()
			delete(ws.running, scope)
			delete(synced, scope)
		}
	}
	var started []cache.InformerSynced
	for scope := range scopes {
		if ws.running[scope] == nil {
			synced[scope] = ws.start(scope)
			started = append(started, synced[scope])
		}
	}
	ws.synced.Store(&synced)
	syncing, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	cache.WaitForCacheSync(syncing.Done(), started...)
	return len(started) > 0, nil
}

// unsynced names a watch that has not yet caught up, or returns nil.
func (ws *watches) unsynced() error {
	for scope, synced := range *ws.synced.Load() {
		if !synced() {
			return fmt.Errorf("the watch on %s has not synced; it needs list and watch", scope.Resource.GroupResource())
		}
	}
	return nil
}

func (ws *watches) scopesOf(release record.Release, apis object.APIs) map[cluster.Scope]bool {
	scopes := map[cluster.Scope]bool{{Resource: cluster.Secrets, Namespace: ws.worker.store.Namespace, Name: state.ObjectName(release.Name)}: true}
	shipped := map[object.Ref]bool{}
	for ref, o := range release.Objects(apis) {
		// A Job may go once it has run, and so may a hook.
		if resource, served := apis.Preferred(ref.GroupKind()); served && !ref.Is(object.Job) && !object.IsHook(o) {
			shipped[ref] = true
			scopes[cluster.Scope{Resource: resource, Namespace: ref.Namespace, Selector: labels.Set{object.ReleaseLabel: release.Name}.String()}] = true
		}
		for _, service := range webhook.CalledServices(o) {
			scopes[cluster.Scope{Resource: cluster.EndpointSlices, Namespace: service.Namespace, Selector: cluster.EndpointSelector(service)}] = true
		}
	}
	for _, ref := range ws.valuesFrom {
		resource, _ := apis.Preferred(ref.GroupKind())
		scopes[cluster.Scope{Resource: resource, Namespace: ref.Namespace, Name: ref.Name}] = true
	}
	ws.shipped.Store(&shipped)
	return scopes
}

func (ws *watches) start(scope cluster.Scope) cache.InformerSynced {
	client, resource := ws.worker.installer.Client.Metadata, scope.Resource.GroupVersionResource
	informer := metadatainformer.NewFilteredMetadataInformer(client, resource, scope.Namespace, 0, nil, scope.Narrow).Informer()
	// These fail only on an informer that is already running.
	_ = informer.SetTransform(func(item any) (any, error) {
		metadataOf(item).ManagedFields = nil
		return item, nil
	})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, initial bool) {
			if !initial {
				ws.saw(scope, nil, metadataOf(item))
			}
		},
		UpdateFunc: func(before, after any) { ws.saw(scope, metadataOf(before), metadataOf(after)) },
		DeleteFunc: func(item any) { ws.saw(scope, metadataOf(item), nil) },
	})
	var ctx context.Context
	ctx, ws.running[scope] = context.WithCancel(ws.ctx)
	go informer.RunWithContext(ctx)
	return informer.HasSynced
}

func metadataOf(item any) *metav1.PartialObjectMetadata {
	if tombstone, missed := item.(cache.DeletedFinalStateUnknown); missed {
		item = tombstone.Obj
	}
	if metadata, ok := item.(*metav1.PartialObjectMetadata); ok {
		return metadata
	}
	return &metav1.PartialObjectMetadata{}
}

// saw handles one change. Before is nil for a new object, and after for a deleted one.
func (ws *watches) saw(scope cluster.Scope, before, after *metav1.PartialObjectMetadata) {
	w, either := ws.worker, cmp.Or(after, before)
	ref := object.NewRef(scope.Resource.GroupKind(), either.Namespace, either.Name)
	switch {
	case scope.Name != "" && scope.Name != state.ObjectName(w.name):
		if before == nil || after == nil || before.ResourceVersion != after.ResourceVersion {
			w.restart(fmt.Errorf("%s holds values, and has changed", ref))
		}
	case scope.Name != "" && before != nil && after != nil && state.Suspends(before.Annotations) != state.Suspends(after.Annotations):
		w.restart(errors.New("the release was suspended or resumed"))
	case scope.Name != "" && !w.leading.Load():
		w.enqueueUrgent() // A follower learns from the record that the leader has finished.
	case before != nil && after != nil && onlyStatusChanged(before, after):
	case (*ws.shipped.Load())[ref] && (before == nil || after == nil):
		w.sawDeletion(ref, after == nil)
		w.enqueue()
	default:
		w.enqueue()
	}
}

func onlyStatusChanged(before, after *metav1.PartialObjectMetadata) bool {
	return before.ResourceVersion == after.ResourceVersion ||
		(after.Generation > 0 && before.Generation == after.Generation && before.UID == after.UID &&
			maps.Equal(before.Labels, after.Labels) && maps.Equal(before.Annotations, after.Annotations))
}
