package preflight

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
)

// send tries the write as it is planned. Where that takes several requests, it tries their end result.
func (u update) send(ctx context.Context) (*object.Object, error) {
	if u.InSeveralRequests {
		return u.patch(ctx, u.patchTo(object.Without(object.Overlay(u.Live, u.Send), u.Dropped)))
	}
	return cluster.Ask(ctx, u.client, func() (*object.Object, error) { return u.client.TryApply(ctx, u.Resource, u.Send, u.manager) })
}

func (u update) patch(ctx context.Context, patch map[string]any) (*object.Object, error) {
	encoded, _ := json.Marshal(patch)
	return cluster.Ask(ctx, u.client, func() (*object.Object, error) {
		options := metav1.PatchOptions{
			FieldManager: u.manager, DryRun: cluster.DryRun, FieldValidation: metav1.FieldValidationStrict,
		}
		return u.client.In(u.Resource, u.Send.GetNamespace()).Patch(ctx, u.Send.GetName(), types.MergePatchType, encoded, options)
	})
}

// maxAllocations bounds the ports and addresses that createCopy gives up.
const maxAllocations = 16

// createCopy tries an object as a new one. The copy needs another name, or the server would return nothing,
// and it does without the ports and the quota that live objects use.
func (u update) createCopy(ctx context.Context, o *object.Object) (result *object.Object, err error) {
	o = o.DeepCopy()
	// A policy may ask for the start of a name, and some kinds allow no more than 52 characters.
	o.SetName(strings.TrimRight(o.GetName()[:min(len(o.GetName()), 40)], ".") + "-dry-run")
	for range maxAllocations {
		result, err = u.create(ctx, o)
		if !cluster.IsAllocated(err) {
			break
		}
		if refusal := cluster.RefusalOf(err); refusal != nil && refusal.Taken != "" {
			removeValue(o.Object["spec"], refusal.Taken)
		} else if o.GetNamespace() != metav1.NamespaceDefault {
			o.SetNamespace(metav1.NamespaceDefault)
		} else {
			break
		}
	}
	return result, err
}

// removeValue deletes each field of decoded JSON that has the value.
func removeValue(content any, value string) {
	items, _ := content.([]any)
	for _, item := range items {
		removeValue(item, value)
	}
	fields, _ := content.(map[string]any)
	for key, field := range fields {
		if removeValue(field, value); fmt.Sprint(field) == value {
			delete(fields, key)
		}
	}
}

func (u update) create(ctx context.Context, o *object.Object) (*object.Object, error) {
	return cluster.Ask(ctx, u.client, func() (*object.Object, error) { return u.client.TryCreate(ctx, u.Resource, o, u.manager) })
}
