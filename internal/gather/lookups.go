package gather

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gitops"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// chartLookups reads for a chart. It keeps a failed read apart, since that is no fault of the chart.
type chartLookups struct {
	client  *cluster.Client
	apis    object.APIs
	assumed []record.Release
	failure error
	// forbidden, unless it is nil, collects the reads that the user may not make. They find nothing.
	forbidden map[object.Ref]error
}

// cluster returns what a release's chart sees through these reads.
func (l *chartLookups) cluster(ctx context.Context, version, release string) chart.Cluster {
	return chart.Cluster{
		Version: version, Now: time.Now(),
		Lookup: func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			return l.lookup(ctx, schema.FromAPIVersionAndKind(apiVersion, kind), namespace, name)
		},
		OwnSecrets: func(namespace string) []*object.Object { return l.ownSecrets(ctx, release, namespace) },
	}
}

func (l *chartLookups) lookup(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	resource, served := l.apis.Find(kind)
	if !resource.Namespaced {
		namespace = ""
	}
	if !served || (resource.Namespaced && namespace == "" && name != "") {
		return map[string]any{}, nil
	}
	ref := object.NewRef(kind.GroupKind(), namespace, name)
	fields, err := l.read(ctx, resource, ref)
	if l.forbidden != nil && cluster.LacksRight(err) {
		l.forbidden[ref] = err
		return map[string]any{}, nil
	} else if err != nil {
		l.failure = fmt.Errorf("reading what the chart looks up: %w", err)
	}
	return fields, err
}

// ownSecrets returns none to a user who may not list them. The chart's Secrets are then read by their names.
func (l *chartLookups) ownSecrets(ctx context.Context, release, namespace string) []*object.Object {
	secrets, err := l.client.List(ctx, cluster.Secrets, namespace, labels.Set{object.ReleaseLabel: release}.String())
	if err != nil && !cluster.LacksRight(err) {
		l.failure = fmt.Errorf("reading the release's generated values: %w", err)
	}
	return secrets
}

func (l *chartLookups) read(ctx context.Context, resource object.Resource, ref object.Ref) (map[string]any, error) {
	if ref.Name == "" {
		objects, err := l.client.List(ctx, resource, ref.Namespace, "")
		list := map[string]any{"apiVersion": resource.GroupVersion().String(), "kind": resource.Kind + "List"}
		items := make([]map[string]any, len(objects))
		for n, o := range objects {
			items[n] = o.Object
		}
		object.SetMaps(list, items, "items")
		return list, err
	}
	live, err := l.client.Get(ctx, resource, ref)
	for _, dependency := range l.assumed {
		live = cmp.Or(live, dependency.Objects(l.apis)[ref])
	}
	if live == nil {
		return map[string]any{}, err
	}
	return live.Object, err
}

// application finds the one that has made a chart's objects, by the marks of the first few that may exist.
func (l *chartLookups) application(ctx context.Context, documents []object.Document, namespace string) *object.GivenValues {
	const most = 3
	objects := slices.DeleteFunc(object.ObjectsOf(documents), func(o *object.Object) bool { return object.IsHook(o) || object.RefOf(o).HoldsUserData() })
	workloads := slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool { return !object.RefOf(o).KeepsPodsRunning() })
	objects = object.Unique(append(workloads, objects...))
	for _, o := range objects[:min(len(objects), most)] {
		resource, served := l.apis.Find(o.GroupVersionKind())
		if _, hasArgo := l.apis.Preferred(object.ArgoApplication); !hasArgo || !served {
			continue
		}
		ref := object.RefOf(o)
		if resource.Namespaced {
			ref.Namespace = cmp.Or(ref.Namespace, namespace)
		}
		// The snapshot reports a failure of this read.
		if live, _ := l.client.Get(ctx, resource, ref); live != nil {
			if by, managed := object.GitOpsManagerOf(live); managed && by.Is(object.ArgoApplication) {
				manager, err := gitops.Reader{Client: l.client, APIs: l.apis}.Read(ctx, by)
				l.failure = cmp.Or(l.failure, err)
				return manager.Given
			}
		}
	}
	return nil
}
