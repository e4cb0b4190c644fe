package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// Query says what a snapshot is read for.
type Query struct {
	Release   string
	APIs      object.APIs
	Desired   []facts.Desired
	Inventory map[object.Ref]record.Entry
	// Watched are webhooks whose servers are read even if they themselves are gone.
	Watched []record.Webhook
	// Partial goes on without what the user may not read, and notes that in the snapshot.
	Partial        bool
	StateNamespace string
}

// Snapshot reads what a plan needs, with about one request for each kind.
func (c *Client) Snapshot(ctx context.Context, query Query) (facts.Snapshot, error) {
	r := &reader{Client: c, Query: query, snapshot: facts.Snapshot{
		APIs: query.APIs, Live: map[object.Ref]*object.Object{}, Unreadable: map[object.Ref]string{},
		Namespaces: map[string]labels.Set{}, Endpoints: map[object.Ref]health.Endpoints{}, Answers: map[webhook.ID]webhook.Answer{},
		Budgets: map[string][]*object.Object{}, Served: map[webhook.Address][]webhook.Served{},
		Forbidden: map[object.Ref]bool{},
	}}
	wanted := r.wanted()
	// Each phase needs the one before: custom kinds are unreadable while their conversion server is down.
	for _, phase := range []func(context.Context, reads){
		func(ctx context.Context, group reads) {
			r.readClusterWide(ctx, group)
			r.readKinds(ctx, group, wanted, true)
		},
		r.readServers,
		func(ctx context.Context, group reads) { r.readKinds(ctx, group, wanted, false) },
	} {
		group, groupCtx := errgroup.WithContext(ctx)
		phase(groupCtx, reads{group, r})
		if err := group.Wait(); err != nil {
			return facts.Snapshot{}, err
		}
	}
	r.settleGaps()
	slices.SortFunc(r.snapshot.Webhooks, func(a, b webhook.Webhook) int { return a.Compare(b.ID) })
	return r.snapshot, nil
}

type reader struct {
	*Client
	Query
	mu       sync.Mutex
	snapshot facts.Snapshot
}

func (r *reader) update(change func(*facts.Snapshot)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.snapshot)
}

func (r *reader) keep(objects ...*object.Object) {
	r.update(func(s *facts.Snapshot) {
		for _, o := range objects {
			if o != nil {
				s.Live[object.RefOf(o)] = o
			}
		}
	})
}

// wanted groups the objects to read by resource.
func (r *reader) wanted() map[object.Resource][]object.Ref {
	wanted, seen := map[object.Resource][]object.Ref{}, map[object.Ref]bool{}
	add := func(ref object.Ref, resource object.Resource, served bool) {
		switch {
		case seen[ref], ref.Is(object.Namespace), ref.IsWebhookConfiguration():
		case served:
			wanted[resource] = append(wanted[resource], ref)
		case r.APIs.Failed[ref.Group]:
			r.snapshot.Unreadable[ref] = "the API of " + ref.Group + " does not answer"
		}
		seen[ref] = true
	}
	for _, d := range r.Desired {
		resource, served := r.APIs.Find(d.Object.GroupVersionKind())
		if _, known := r.APIs.Preferred(d.Ref.GroupKind()); known && !served && d.OwnKind {
			r.snapshot.Unreadable[d.Ref] = d.Object.GetAPIVersion() + " is served once its CRD is updated"
		}
		add(d.Ref, resource, served)
	}
	for _, ref := range object.SortedRefs(r.Inventory) {
		resource, served := r.APIs.Preferred(ref.GroupKind())
		add(ref, resource, served)
	}
	return wanted
}

func (r *reader) readClusterWide(ctx context.Context, group reads) {
	group.Go(func() error {
		namespaces, err := r.List(ctx, Namespaces, "", "")
		r.keep(namespaces...)
		r.assumeNamespaces(err)
		r.update(func(s *facts.Snapshot) {
			for _, namespace := range namespaces {
				if namespace.GetDeletionTimestamp() == nil || slices.Contains(facts.Namespaces(r.Desired), namespace.GetName()) {
					s.Namespaces[namespace.GetName()] = namespace.GetLabels()
				}
			}
		})
		return err
	})
	group.Go(func() error {
		configurations, err := r.WebhookConfigurations(ctx)
		r.keep(configurations...)
		r.noteUnlisted(err, object.Ref.IsWebhookConfiguration)
		r.update(func(s *facts.Snapshot) { s.Webhooks = webhook.Webhooks(configurations...) })
		return err
	})
	if slices.ContainsFunc(r.Desired, facts.Desired.DependsOnNodes) {
		group.Go(func() error {
			nodes, err := Fetch(ctx, r.Client, func() (*corev1.NodeList, error) { return r.Typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{}) })
			if err == nil {
				r.update(func(s *facts.Snapshot) { s.Nodes = append([]corev1.Node{}, nodes.Items...) })
			} else if apierrors.IsForbidden(err) {
				return nil // The checks say that they were not made.
			}
			return err
		})
	}
}

// WebhookConfigurations returns all mutating and validating configurations.
func (c *Client) WebhookConfigurations(ctx context.Context) ([]*object.Object, error) {
	var mutating, validating []*object.Object
	var group errgroup.Group
	group.Go(func() (err error) {
		mutating, err = c.List(ctx, Mutating, "", "")
		return err
	})
	group.Go(func() (err error) {
		validating, err = c.List(ctx, Validating, "", "")
		return err
	})
	err := group.Wait()
	return slices.Concat(mutating, validating), err
}

// ConfigurationResource returns the resource that holds a webhook configuration.
func ConfigurationResource(ref object.Ref) object.Resource {
	if ref.Is(object.MutatingWebhooks) {
		return Mutating
	}
	return Validating
}

func (r *reader) readKinds(ctx context.Context, group reads, wanted map[object.Resource][]object.Ref, builtIn bool) {
	for resource, refs := range wanted {
		switch {
		case refs[0].IsBuiltIn() != builtIn:
		case refs[0].Is(object.CRD):
			group.Go(func() error { return r.readCRDs(ctx, resource, refs) })
		case builtIn:
			group.Go(func() error { return r.readKind(ctx, resource, refs) })
		default:
			group.Go(func() error { return r.readCustomKind(ctx, resource, refs) })
		}
	}
}

func (r *reader) readKind(ctx context.Context, resource object.Resource, refs []object.Ref) error {
	found, err := r.GetAll(ctx, resource, refs, r.Release)
	if r.passesOver(err) {
		return r.readEach(ctx, resource, refs)
	}
	r.keep(slices.Collect(maps.Values(found))...)
	return err
}

// customKindTimeout ends a read that hangs on a conversion webhook which has endpoints and no answer.
const customKindTimeout = 15 * time.Second

func (r *reader) readCustomKind(ctx context.Context, resource object.Resource, refs []object.Ref) error {
	var crd *object.Object
	r.update(func(s *facts.Snapshot) {
		crd = s.Live[object.NewRef(object.CRD, "", resource.GroupResource().String())]
	})
	if crd == nil {
		return r.readKind(ctx, resource, refs)
	}
	service, _, converts := webhook.CalledService(crd)
	if !converts {
		return r.readKind(ctx, resource, refs)
	}
	if endpoints, known := r.snapshot.Endpoints[service]; !known || endpoints.Ready() > 0 {
		limited, cancel := context.WithTimeout(ctx, customKindTimeout)
		defer cancel()
		err := r.readKind(limited, resource, refs)
		if ctx.Err() != nil || (!IsConversionFailure(err) && !errors.Is(err, context.DeadlineExceeded)) {
			return err
		}
	}
	r.update(func(s *facts.Snapshot) {
		for _, ref := range refs {
			s.Unreadable[ref] = "its conversion webhook must answer first"
		}
	})
	return nil
}

// GetAll returns those of the named objects that exist. It lists the ones with the release's label,
// and fetches the others singly.
func (c *Client) GetAll(ctx context.Context, resource object.Resource, refs []object.Ref, release string) (map[object.Ref]*object.Object, error) {
	found, missing := map[object.Ref]*object.Object{}, map[object.Ref]bool{}
	namespace := refs[0].Namespace
	for _, ref := range refs {
		if missing[ref] = true; ref.Namespace != namespace {
			namespace = ""
		}
	}
	if len(refs) > 1 {
		labelled, err := c.List(ctx, resource, namespace, labels.Set{object.ReleaseLabel: release}.String())
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		for _, o := range labelled {
			if ref := object.RefOf(o); missing[ref] {
				found[ref] = o
				delete(missing, ref)
			}
		}
	}
	rest, err := c.thoseThatMayExist(ctx, resource, namespace, missing)
	if err != nil {
		return nil, err
	}
	singles := make([]*object.Object, len(rest))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Parallelism)
	for i, ref := range rest {
		group.Go(func() (err error) {
			singles[i], err = c.Get(ctx, resource, ref)
			return err
		})
	}
	err = group.Wait()
	for _, o := range singles {
		if o != nil {
			found[object.RefOf(o)] = o
		}
	}
	return found, err
}

// thoseThatMayExist trades many GETs for one list of names.
func (c *Client) thoseThatMayExist(ctx context.Context, resource object.Resource, namespace string, refs map[object.Ref]bool) ([]object.Ref, error) {
	if len(refs) <= Parallelism {
		return object.SortedRefs(refs), nil
	}
	existing, err := c.ListMetadata(ctx, resource, namespace, "")
	if apierrors.IsForbidden(err) {
		return object.SortedRefs(refs), nil
	}
	var kept []object.Ref
	for _, o := range existing {
		if ref := object.RefOf(o); refs[ref] {
			kept = append(kept, ref)
		}
	}
	return kept, err
}
