package cluster

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// searchTimeout ends a search that hangs on some kind, as on one whose conversion webhook is gone.
const searchTimeout = 10 * time.Second

// Search returns the metadata of the objects of any kind that match. It retries nothing, and reports whether
// every kind answered.
func (c *Client) Search(
	ctx context.Context, apis plan.APIs, matches func(*metav1.PartialObjectMetadata) bool,
) (found []*object.Object, complete bool) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	// Nobody has asked for the deprecated kinds that the server would warn of.
	config := rest.CopyConfig(c.Config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	client, err := metadata.NewForConfigAndClient(config, c.HTTP)
	if err != nil {
		return nil, false
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(Parallelism)
	for _, kind := range apis.SortedKinds() {
		if kind.Kind == "Event" && object.NewRef(kind, "", "").IsBuiltIn() {
			continue // There are very many, and no release ships one.
		}
		resource, _ := apis.Preferred(kind)
		group.Go(func() error {
			return eachMetadata(ctx, client.Resource(resource.GroupVersionResource), func(item *metav1.PartialObjectMetadata) {
				if matches(item) {
					o := fromMetadata(resource, item)
					o.SetAnnotations(item.Annotations)
					mu.Lock()
					defer mu.Unlock()
					found = append(found, o)
				}
			})
		})
	}
	err = group.Wait()
	return found, err == nil && len(apis.Failed) == 0
}

func eachMetadata(ctx context.Context, objects metadata.ResourceInterface, visit func(*metav1.PartialObjectMetadata)) error {
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		list, err := objects.List(ctx, options)
		if apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
			return nil
		} else if err != nil {
			return err
		}
		for i := range list.Items {
			visit(&list.Items[i])
		}
		if options.Continue = list.Continue; options.Continue == "" {
			return nil
		}
	}
}
