package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/internal/object"
)

// searchTimeout ends the search of a kind that hangs, as when its conversion webhook is gone.
const searchTimeout = 5 * time.Second

// Search describes a look at the objects of many kinds.
type Search struct {
	Resources []object.Resource
	// Namespace is "" for the whole cluster.
	Namespace string
	Matches   func(*metav1.PartialObjectMetadata) bool
}

// Search returns the metadata of the objects that match. It skips the kinds that the user may not list,
// and those from outside Kubernetes that do not answer.
func (c *Client) Search(ctx context.Context, search Search) (found []*object.Object, skipped []schema.GroupKind, err error) {
	// Nobody has asked for the deprecated kinds that the server would warn of.
	config := rest.CopyConfig(c.Config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	client, err := metadata.NewForConfigAndClient(config, c.HTTP)
	if err != nil {
		return nil, nil, err
	}
	results, errs := make([][]*object.Object, len(search.Resources)), make([]error, len(search.Resources))
	var group errgroup.Group
	group.SetLimit(Parallelism)
	for n, resource := range search.Resources {
		list := func() ([]*object.Object, error) { return search.in(ctx, client, resource) }
		group.Go(func() error {
			if !object.NewRef(resource.GroupKind(), "", "").IsBuiltIn() {
				results[n], errs[n] = list()
			} else if results[n], errs[n] = Fetch(ctx, c, list); errs[n] != nil && !apierrors.IsForbidden(errs[n]) {
				return fmt.Errorf("listing %s: %w", resource.GroupResource(), errs[n])
			}
			return nil
		})
	}
	err = group.Wait()
	for n, resource := range search.Resources {
		if errs[n] != nil {
			skipped = append(skipped, resource.GroupKind())
		}
	}
	return slices.Concat(results...), skipped, err
}

func (s Search) in(ctx context.Context, client metadata.Interface, resource object.Resource) (found []*object.Object, err error) {
	page := func(options metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if !object.NewRef(resource.GroupKind(), "", "").IsBuiltIn() {
			defer time.AfterFunc(searchTimeout, cancel).Stop()
		}
		return client.Resource(resource.GroupVersionResource).Namespace(s.Namespace).List(ctx, options)
	}
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		list, err := page(options)
		if apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
			return nil, nil
		} else if err != nil {
			return found, err
		}
		for i := range list.Items {
			if s.Matches(&list.Items[i]) {
				found = append(found, fromMetadata(resource, &list.Items[i]))
			}
		}
		if options.Continue = list.Continue; options.Continue == "" {
			return found, nil
		}
	}
}
