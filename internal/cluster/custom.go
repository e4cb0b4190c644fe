package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/object"
)

// ErrUnreadable marks a read that trying again would not cure.
var ErrUnreadable = errors.New("they cannot be read")

var errStalled = fmt.Errorf("%w: no answer within %s, as when a conversion webhook hangs", ErrUnreadable, customKindTimeout)

// EachCustomPage is EachPage over all objects of a live CRD. A missing right, or a conversion webhook
// that fails or hangs, gives ErrUnreadable: the run may be the very cure for that webhook.
func (c *Client) EachCustomPage(
	ctx context.Context, crd *object.Object, resource object.Resource, visit func([]*object.Object) error,
) error {
	if object.String(crd.Object, "spec", "conversion", "strategy") != "Webhook" {
		return unreadableIfRefused(c.EachPage(ctx, resource, "", "", visit))
	}
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	// The limit is for one page, so a kind with very many objects is still read to its end.
	stall := time.AfterFunc(customKindTimeout, cancel)
	defer stall.Stop()
	err := c.EachPage(limited, resource, "", "", func(page []*object.Object) error {
		stall.Stop()
		defer stall.Reset(customKindTimeout)
		return visit(page)
	})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return errStalled
	}
	return unreadableIfRefused(err)
}

func unreadableIfRefused(err error) error {
	if apierrors.IsForbidden(err) || IsConversionFailure(err) {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return err
}

// CustomMetadata is ListMetadata for the kind of a live CRD, with the errors of EachCustomPage.
func (c *Client) CustomMetadata(ctx context.Context, crd *object.Object, resource object.Resource, namespace string) ([]*object.Object, error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	if object.String(crd.Object, "spec", "conversion", "strategy") == "Webhook" {
		defer time.AfterFunc(customKindTimeout, cancel).Stop()
	}
	objects, err := c.ListMetadata(limited, resource, namespace, "")
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: %w", resource.GroupResource(), errStalled)
	}
	return objects, unreadableIfRefused(err)
}
