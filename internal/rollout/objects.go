package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	ssaerrors "github.com/fluxcd/pkg/ssa/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

var writingActions = []plan.Action{plan.Create, plan.Update, plan.Adopt, plan.Recreate, plan.Register}

func (p *pass) writeStage(ctx context.Context, stage plan.StageName) error {
	return p.writeSteps(ctx, p.Plan.StepsOf(stage, writingActions...))
}

func (p *pass) writeSteps(ctx context.Context, steps []plan.Step) error {
	// A binding is checked against its role, and a token Secret is deleted if its account is missing.
	var first, second []plan.Step
	for _, step := range steps {
		if step.Object.Is(object.RoleBinding, object.ClusterRoleBinding) ||
			object.String(step.Target.Object.Object, "type") == "kubernetes.io/service-account-token" {
			second = append(second, step)
		} else {
			first = append(first, step)
		}
	}
	if err := each(ctx, cluster.Parallelism, first, p.writeStep); err != nil {
		return err
	}
	return each(ctx, cluster.Parallelism, second, p.writeStep)
}

func (p *pass) writeStep(ctx context.Context, step plan.Step) error {
	t := step.Target
	err := p.writeObject(ctx, step)
	if err != nil && p.deferWrite(step, err) {
		return nil
	}
	if err == nil && t.Carry {
		err = p.handOverEdits(ctx, t)
	}
	if err != nil {
		return withCure(err, t)
	}
	if step.Action != plan.Register {
		p.confirm(t, t.AwaitJob)
		p.mu.Lock()
		p.round.written[t.Ref] = true
		p.mu.Unlock()
	}
	p.did(step.Action, t.Ref, step.Reason)
	return nil
}

func (p *pass) writeObject(ctx context.Context, step plan.Step) error {
	t := step.Target
	switch {
	case t.Ref.IsWebhookConfiguration():
		return p.writeWebhooks(ctx, t, step.Action == plan.Register)
	case step.Action == plan.Create:
		return p.create(ctx, t)
	case step.Action == plan.Recreate:
		return p.recreate(ctx, t)
	}
	return p.write(ctx, write{target: t}, func() error { return p.update(ctx, t) })
}

// create needs neither a read nor a dry-run.
func (p *pass) create(ctx context.Context, t *plan.Target) error {
	return p.write(ctx, write{target: t}, func() error { return p.serverSideApply(ctx, t.Resource, t.Send, p.Plan.Manager) })
}

func (p *pass) serverSideApply(ctx context.Context, resource plan.Resource, o *object.Object, manager string) error {
	_, err := p.Client.In(resource, o.GetNamespace()).Apply(ctx, o.GetName(), o, metav1.ApplyOptions{FieldManager: manager, Force: true})
	return err
}

func (p *pass) update(ctx context.Context, t *plan.Target) error {
	if t.Before != nil {
		if err := p.patch(ctx, t.Resource, t.Ref, t.Before); err != nil {
			return err
		}
	}
	if t.Before != nil || len(p.managersToTakeOver(t, t.Live)) > 0 {
		if _, err := p.takeOver(ctx, t); err != nil {
			return err
		}
	}
	// The dry-run of a large schema costs the server as much as the write.
	if !t.Ref.Is(object.CRD) {
		changed, err := p.applyIfChanged(ctx, t.Send)
		if err != nil || changed || len(object.Drift(t.Send, t.Live, p.Plan.Manager)) == 0 {
			return err
		}
		// The values are right and others own some. Claim them, or each later plan would see drift.
	}
	return p.serverSideApply(ctx, t.Resource, t.Send, p.Plan.Manager)
}

func (p *pass) applyIfChanged(ctx context.Context, o *object.Object) (bool, error) {
	applier, err := p.round.applier()
	if err != nil {
		return false, cluster.NoRetry(err)
	}
	// Force stays off: it would delete the object on any validation error.
	entry, err := applier.Apply(ctx, o, ssa.ApplyOptions{})
	if dryRun, ok := errors.AsType[*ssaerrors.DryRunErr](err); ok {
		err = dryRun.Unwrap()
	}
	return err == nil && entry.Action != ssa.UnchangedAction, err
}

func (p *pass) newApplier() (*ssa.ResourceManager, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, t := range p.Plan.Targets {
		scope := meta.RESTScopeRoot
		if t.Resource.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		mapper.AddSpecific(t.Object.GroupVersionKind(), t.Resource.GroupVersionResource, t.Resource.GroupVersionResource, scope)
	}
	objects, err := client.New(p.Client.Config, client.Options{HTTPClient: p.Client.HTTP, Mapper: mapper, Scheme: runtime.NewScheme()})
	if err != nil {
		return nil, err
	}
	return ssa.NewResourceManager(objects, nil, ssa.Owner{Field: p.Plan.Manager}), nil
}

// managersToTakeOver returns the tools being adopted from, and the release's own patches:
// an apply can remove a field only if no other entry holds it.
func (p *pass) managersToTakeOver(t *plan.Target, live *object.Object) []ssa.FieldManager {
	var managers []ssa.FieldManager
	for _, entry := range object.Maps(live.Object, "metadata", "managedFields") {
		name, operation := object.String(entry, "manager"), metav1.ManagedFieldsOperationType(object.String(entry, "operation"))
		ownPatch := name == p.Plan.Manager && operation == metav1.ManagedFieldsOperationUpdate
		if object.String(entry, "subresource") == "" && (ownPatch || (t.Adopting && name != p.Plan.Manager && plan.IsInstallTool(name))) {
			managers = append(managers, ssa.FieldManager{Name: name, ExactMatch: true, OperationType: operation})
		}
	}
	return managers
}

// takeOver merges other entries of managedFields into the release's, and returns the live object.
func (p *pass) takeOver(ctx context.Context, t *plan.Target) (*object.Object, error) {
	live, err := p.Client.Get(ctx, t.Resource, t.Ref)
	if err != nil || live == nil {
		return nil, err
	}
	patches, err := ssa.PatchReplaceFieldsManagers(live, p.managersToTakeOver(t, live), p.Plan.Manager)
	if err != nil || len(patches) == 0 {
		return live, cluster.NoRetry(err)
	}
	return p.setManagedFields(ctx, t.Resource, live, patches[0].Value)
}

func (p *pass) setManagedFields(ctx context.Context, resource plan.Resource, live *object.Object, entries []metav1.ManagedFieldsEntry) (*object.Object, error) {
	type metadata struct {
		ResourceVersion string                      `json:"resourceVersion"`
		ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields"`
	}
	body, err := json.Marshal(map[string]metadata{"metadata": {live.GetResourceVersion(), entries}})
	if err != nil {
		return nil, cluster.NoRetry(err)
	}
	return p.Client.In(resource, live.GetNamespace()).Patch(ctx, live.GetName(), types.MergePatchType, body, metav1.PatchOptions{FieldManager: p.Plan.Manager})
}

func (p *pass) patch(ctx context.Context, resource plan.Resource, ref object.Ref, patch map[string]any, subresource ...string) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return cluster.NoRetry(err)
	}
	_, err = p.Client.In(resource, ref.Namespace).Patch(ctx, ref.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: p.Plan.Manager}, subresource...)
	return err
}

// handOverEdits gives carried keys an owner besides the release, so that they stay hand edits.
func (p *pass) handOverEdits(ctx context.Context, t *plan.Target) error {
	err := p.write(ctx, write{target: t}, func() error {
		return p.serverSideApply(ctx, t.Resource, withEdits(t.Object, t.Edits...), object.EditsManager(p.result.Release))
	})
	if err == nil {
		p.note(func(*state.Record) {
			p.journal.Carried = slices.DeleteFunc(slices.Clone(p.journal.Carried), func(edit plan.Edit) bool { return edit.Object == t.Ref })
		})
	}
	return err
}

// withEdits returns an object of the same name that holds nothing but the edits.
func withEdits(like *object.Object, edits ...plan.Edit) *object.Object {
	o := &object.Object{}
	o.SetGroupVersionKind(like.GroupVersionKind())
	o.SetNamespace(like.GetNamespace())
	o.SetName(like.GetName())
	for _, edit := range edits {
		object.Set(o.Object, edit.Value, edit.Field, edit.Key)
	}
	return o
}

// checkUnedited asks for a new plan if someone has edited a ConfigMap or Secret while the pass was waiting.
func (p *pass) checkUnedited(ctx context.Context, step plan.Step) error {
	t := step.Target
	if t == nil || t.Live == nil || !t.Ref.Is(object.ConfigMap, object.Secret) {
		return nil
	}
	live, err := p.Client.Get(ctx, t.Resource, t.Ref)
	if err == nil && live != nil && !slices.Equal(p.Plan.ForeignKeys(live), p.Plan.ForeignKeys(t.Live)) {
		return fmt.Errorf("%w: %s was edited", errReplan, t.Ref)
	}
	return err
}

func (p *pass) scale(ctx context.Context, step plan.Step) error {
	t := step.Target
	err := p.write(ctx, write{target: t}, func() error {
		return p.patch(ctx, t.Resource, t.Ref, map[string]any{"spec": map[string]any{"replicas": step.Replicas}})
	})
	if err != nil {
		return fmt.Errorf("%s: %w", t.Ref, err)
	}
	p.did(plan.Scale, t.Ref, step.Reason)
	return nil
}

// recreate deletes an object only once the server has refused to update it and accepted its replacement.
func (p *pass) recreate(ctx context.Context, t *plan.Target) error {
	if !t.Ref.Is(object.Job) {
		err := p.write(ctx, write{target: t}, func() error { return p.dryRunApply(ctx, p.Plan, t) })
		if err == nil {
			return p.write(ctx, write{target: t}, func() error { return p.update(ctx, t) })
		} else if !cluster.IsInvalid(err) {
			return err
		}
	}
	if err := p.write(ctx, write{target: t}, func() error { return p.dryRunCreate(ctx, p.Plan, t) }); err != nil {
		return err
	}
	// Orphaned, a StatefulSet's pods and claims are taken over by its successor.
	propagation := metav1.DeletePropagationBackground
	if t.Ref.Is(object.StatefulSet) && !p.Plan.ChangesSelector(t) {
		propagation = metav1.DeletePropagationOrphan
	}
	if err := p.delete(ctx, t.Live, propagation); err != nil {
		return err
	}
	if err := p.awaitGone(ctx, []*object.Object{t.Live}); err != nil {
		return err
	}
	return p.create(ctx, t)
}
