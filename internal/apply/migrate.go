package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// migrate rewrites a CRD's objects in a version that stays, and trims storedVersions once all have succeeded.
func (e *Executor) migrate(ctx context.Context, step plan.Step) error {
	crd, version := step.Object, step.Migration.Version
	if !step.Migration.Objects.Served() {
		return fmt.Errorf("%s: its storage version %s is not served, so no object can be rewritten", crd, version)
	}
	if err := e.sendContent(ctx, step, func() error { return e.switchStorage(ctx, step) }); err != nil {
		return fmt.Errorf("%s: making %s its storage version: %w", crd, version, err)
	}
	if err := e.awaitStorage(ctx, step.Migration.Objects); err != nil {
		return fmt.Errorf("%s: %w", crd, err)
	}
	count, err := e.rewriteAll(ctx, step.Migration.Objects)
	if err != nil {
		return fmt.Errorf("%s keeps its old versions, because not all objects could be rewritten: %w", crd, err)
	}
	trim := fmt.Appendf(nil, `{"status": {"storedVersions": [%q]}}`, version)
	err = e.sender.send(ctx, request{}, func() error {
		return e.Client.Patch(ctx, step.Resource, crd, trim, e.plan.Manager, "status")
	})
	if err != nil {
		return fmt.Errorf("%s: %w", crd, err)
	}
	e.Progress.Did(plan.Migrate, crd, fmt.Sprintf("%d objects rewritten as %s", count, version))
	return nil
}

var errCannotConvert = errors.New(
	"the running conversion webhook knows no version that the release keeps; upgrade to a release that has both first")

// switchStorage changes only the storage version of the live CRD, and adds that version if it is new.
func (e *Executor) switchStorage(ctx context.Context, step plan.Step) error {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil || live == nil {
		return err
	}
	versions := object.Maps(live.Object, "spec", "versions")
	if object.Named(live.Object, step.Migration.Version, "spec", "versions") == nil {
		if _, _, converts := webhook.CalledService(live); converts {
			return cluster.NoRetry(errCannotConvert)
		}
		var added map[string]any
		if err := json.Unmarshal(step.Migration.Definition, &added); err != nil {
			return cluster.NoRetry(err)
		}
		versions = append(versions, added)
	}
	for _, entry := range versions {
		entry["storage"] = object.String(entry, "name") == step.Migration.Version
		entry["served"] = object.Bool(entry, "served") || object.Bool(entry, "storage")
	}
	object.SetMaps(live.Object, versions, "spec", "versions")
	_, err = e.Client.In(step.Resource, "").Update(ctx, live, metav1.UpdateOptions{FieldManager: e.plan.Manager})
	return err
}

// awaitStorage waits until the API server stores objects in the resource's version. Before that,
// a rewrite would leave them in the old one, and the trim would then strand them.
func (e *Executor) awaitStorage(ctx context.Context, resource object.Resource) error {
	check := func(ctx context.Context) (string, error) {
		if stores, err := e.Client.StoresAs(ctx, resource); err != nil || !stores {
			return "the API server does not store them as " + resource.Version + " yet", err
		}
		// A list takes a version that is not served yet for an empty one.
		if _, err := e.Client.In(resource, "").List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
			return err.Error(), nil //nolint:nilerr // The error is what is waited out.
		}
		return "", nil
	}
	return e.await(ctx, resource.GroupResource().String(), cluster.Wait{Every: probeInterval, Check: check})
}

func (e *Executor) rewriteAll(ctx context.Context, resource object.Resource) (count int, err error) {
	err = e.Client.EachPage(ctx, resource, "", "", func(page []*object.Object) error {
		count += len(page)
		return all(page, func(o *object.Object) error {
			if err := e.rewrite(ctx, resource, o); err != nil {
				return fmt.Errorf("%s: %w", object.RefOf(o), err)
			}
			return nil
		})
	})
	return count, err
}

// rewrite stores an object again. Entries of managedFields that name a dropped version would break later applies.
func (e *Executor) rewrite(ctx context.Context, resource object.Resource, o *object.Object) error {
	return ignoreNotFound(e.sender.send(ctx, request{}, func() error {
		patches, err := ssa.PatchMigrateToVersion(o, resource.GroupVersion().String())
		switch {
		case err != nil:
			return cluster.NoRetry(err)
		case len(patches) == 0:
			return e.Client.Patch(ctx, resource, object.RefOf(o), []byte("{}"), e.plan.Manager)
		}
		_, err = e.Client.SetManagedFields(ctx, resource, o, patches[0].Value, e.plan.Manager)
		if !apierrors.IsConflict(err) {
			return err
		}
		fresh, getErr := e.Client.Get(ctx, resource, object.RefOf(o))
		if fresh == nil {
			return getErr
		}
		o = fresh
		return cluster.TryAgain(err)
	}))
}
