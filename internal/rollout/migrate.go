package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// storageSwitch is how long the API servers get to start writing in a CRD's new storage version.
// They give no sign when they do; the storage version migrator relies on a pause too.
const storageSwitch = time.Second

// migrate rewrites a CRD's objects in a version that stays, and trims storedVersions once all have succeeded.
func (p *pass) migrate(ctx context.Context, step plan.Step) error {
	t, version := step.Target, plan.MigrationVersion(step.Target)
	if err := p.storeAs(ctx, t, version); err != nil {
		return fmt.Errorf("%s: making %s its storage version: %w", t.Ref, version, err)
	}
	time.Sleep(storageSwitch)
	resources := plan.DefinedResources(t.Object)
	at := slices.IndexFunc(resources, func(resource plan.Resource) bool { return resource.Version == version })
	if at < 0 {
		return fmt.Errorf("%s: its storage version %s is not served, so no object can be rewritten", t.Ref, version)
	}
	count, err := p.rewriteAll(ctx, resources[at])
	if err != nil {
		return fmt.Errorf("%s keeps its old versions, because not all objects could be rewritten: %w", t.Ref, err)
	}
	trim := map[string]any{"status": map[string]any{"storedVersions": []string{version}}}
	if err := p.write(ctx, write{}, func() error { return p.patch(ctx, t.Resource, t.Ref, trim, "status") }); err != nil {
		return fmt.Errorf("%s: %w", t.Ref, err)
	}
	p.did(plan.Migrate, t.Ref, fmt.Sprintf("%d objects rewritten as %s", count, version))
	return nil
}

// storeAs changes only the storage version of the live CRD, and adds that version if it is new.
func (p *pass) storeAs(ctx context.Context, t *plan.Target, version string) error {
	return p.write(ctx, write{target: t}, func() error {
		live, err := p.Client.Get(ctx, t.Resource, t.Ref)
		if err != nil || live == nil {
			return err
		}
		versions := object.Maps(live.Object, "spec", "versions")
		if object.Named(live.Object, version, "spec", "versions") == nil {
			if _, _, converts := webhook.CalledService(live); converts {
				return cluster.NoRetry(errors.New("the running conversion webhook knows no version that the release keeps; upgrade to a release that has both first"))
			}
			versions = append(versions, object.Named(t.Object.DeepCopy().Object, version, "spec", "versions"))
		}
		for _, entry := range versions {
			entry["storage"] = object.String(entry, "name") == version
			entry["served"] = object.Bool(entry, "served") || object.Bool(entry, "storage")
		}
		object.SetMaps(live.Object, versions, "spec", "versions")
		_, err = p.Client.In(t.Resource, "").Update(ctx, live, metav1.UpdateOptions{FieldManager: p.Plan.Manager})
		return err
	})
}

func (p *pass) rewriteAll(ctx context.Context, resource plan.Resource) (count int, err error) {
	// A list takes a version that is not served yet for an empty one, and the trim would then strand objects.
	err = p.await(ctx, resource.GroupResource().String(), cluster.Wait{Every: probeInterval, Check: func(ctx context.Context) (string, error) {
		if _, err := p.Client.In(resource, "").List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
			return err.Error(), nil //nolint:nilerr // The error is what is waited out.
		}
		return "", nil
	}})
	if err != nil {
		return 0, err
	}
	err = p.Client.EachPage(ctx, resource, "", "", func(page []*object.Object) error {
		count += len(page)
		return all(page, func(o *object.Object) error {
			if err := p.rewrite(ctx, resource, o); err != nil {
				return fmt.Errorf("%s: %w", object.RefOf(o), err)
			}
			return nil
		})
	})
	return count, err
}

// rewrite stores an object again. Entries of managedFields that name a dropped version would break later applies.
func (p *pass) rewrite(ctx context.Context, resource plan.Resource, o *object.Object) error {
	return ignoreNotFound(p.write(ctx, write{}, func() error {
		patches, err := ssa.PatchMigrateToVersion(o, resource.GroupVersion().String())
		switch {
		case err != nil:
			return cluster.NoRetry(err)
		case len(patches) == 0:
			return p.patch(ctx, resource, object.RefOf(o), map[string]any{})
		}
		if _, err = p.setManagedFields(ctx, resource, o, patches[0].Value); !apierrors.IsConflict(err) {
			return err
		}
		fresh, getErr := p.Client.Get(ctx, resource, object.RefOf(o))
		if fresh == nil {
			return getErr
		}
		o = fresh
		return cluster.TryAgain(err)
	}))
}
