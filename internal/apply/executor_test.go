package apply_test

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

const invalid = `data: {"no key": a}`

func TestStepsRunInOrderUntilOneFails(t *testing.T) {
	e := begin(t)
	first, refused := e.write(plan.Create, configMap("first", "")), e.write(plan.Create, configMap("refused", invalid))
	for _, step := range []*plan.Step{&first, &refused} {
		step.Confirms = &record.Entry{Ref: step.Object, Digest: "new"}
		e.record.Inventory[step.Object] = record.Entry{Ref: step.Object, Pending: true}
	}
	e.stage(plan.CRDs, first)
	e.stage(plan.Config, e.write(plan.Create, configMap("second", "")), refused, e.write(plan.Create, configMap("never", "")))
	e.stage(plan.Workloads, e.write(plan.Create, configMap("nor-this", "")))
	e.wantError(e.run(), "ConfigMap/NAME/refused (release.yaml:1) was refused; correct it there")
	e.wantWrites("PATCH first", "PATCH second", "PATCH refused")
	if inventory := e.record.Inventory; inventory[first.Object].Digest != "new" || !inventory[refused.Object].Pending {
		t.Errorf("inventory: %v", inventory)
	}
}

func TestLaneDoesNotWaitForAnother(t *testing.T) {
	e := begin(t)
	late := e.write(plan.Create, configMap("late", ""))
	late.Lane = 1
	e.stage(plan.Endpoints, e.wait(plan.IsReady, late.Write.Object), late)
	e.Check(e.run())
}

func TestStageThatKeepsGoingReportsFailuresBeforeSurprises(t *testing.T) {
	e := begin(t)
	postpone := plan.Step{Action: plan.Postpone}
	e.stage(plan.Prune, e.write(plan.Create, configMap("refused", invalid)), e.write(plan.Create, configMap("next", "")), postpone).KeepsGoing = true
	err := e.run()
	e.wantError(err, "was refused")
	e.wantWrites("PATCH refused", "PATCH next")
	if isSurprise(err) {
		t.Error("the failure would lead to a new plan")
	}
}

func isSurprise(err error) bool {
	_, surprised := errors.AsType[apply.Surprise](err)
	return surprised
}

func TestUnknownActionIsAnError(t *testing.T) {
	e := begin(t)
	e.stage(plan.Config, plan.Step{Action: "juggle"})
	e.wantError(e.run(), `unknown action "juggle"`)
}

func TestNothingIsWrittenOnceTheLockIsLost(t *testing.T) {
	e := begin(t)
	e.session.MayWrite = func() error { return errors.New("lost the lock") }
	e.stage(plan.Prune, e.write(plan.Create, configMap("a", "")), e.delete(e.Create(configMap("b", "")))).KeepsGoing = true
	e.wantError(e.run(), "lost the lock")
	e.wantWrites()
}

func TestDeleteSparesASuccessorOfTheSameName(t *testing.T) {
	e := begin(t)
	read := e.Create(configMap("a", ""))
	e.stage(plan.Prune, e.delete(read))
	e.Check(e.Client.Delete(t.Context(), read))
	successor := e.Create(configMap("a", ""))
	if e.Check(e.run()); e.Live(successor) == nil {
		t.Error("the successor was deleted")
	}
}

func TestInventoryKeepsWhatAFinalizerHolds(t *testing.T) {
	e := begin(t)
	held := e.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: held, finalizers: [a.test/slow]}}`)
	e.stage(plan.Prune, e.delete(e.Create(configMap("free", ""))), e.delete(held))
	e.wantError(e.runUntil("a.test/slow"), "timed out", "held by finalizer a.test/slow")
	if _, listed := e.record.Inventory[object.RefOf(held)]; !listed || len(e.record.Inventory) != 1 {
		t.Errorf("inventory: %v", e.record.Inventory)
	}
}

func TestEditThatThePlanDidNotSeeStopsADelete(t *testing.T) {
	e := begin(t)
	live := e.Create(configMap("a", "data: {key: planned}"))
	step := e.delete(live)
	step.Saw = &plan.Seen{Keys: true, Edits: fields.ForeignKeys(live, manager)}
	e.stage(plan.Teardown, step)
	e.Check(e.Client.Patch(t.Context(), live, client.RawPatch(types.MergePatchType, []byte(`{"data": {"key": "later"}}`))))
	if err := e.run(); !isSurprise(err) {
		t.Errorf("got %v", err)
	}
	e.wantWrites()
}

func TestRecreateDeletesOnlyWhatItMustAndCanReplace(t *testing.T) {
	for name, test := range map[string]struct {
		live, shipped string
		refused       bool
		writes        []string
	}{
		"immutable":                 {"immutable: true, data: {a: old}", "data: {a: new}", false, []string{"DELETE a", "PATCH a"}},
		"mutable after all":         {"data: {a: old}", "data: {a: new}", false, []string{"PATCH a"}},
		"the replacement is faulty": {"immutable: true, data: {a: old}", invalid, true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			step := e.write(plan.Recreate, configMap("a", test.shipped))
			step.Deletion, step.Write.TriesUpdate = e.delete(e.Create(configMap("a", test.live))).Deletion, true
			e.stage(plan.Config, step)
			if err := e.run(); (err != nil) != test.refused {
				t.Errorf("got %v", err)
			}
			e.wantWrites(test.writes...)
		})
	}
}

func TestAdoptionDropsTheOtherToolsFieldsAndKeepsHandEdits(t *testing.T) {
	e := begin(t)
	live := e.Object(configMap("a", "data: {kept: a, dropped: a}"))
	e.Check(e.Client.Create(t.Context(), live, client.FieldOwner("helm")))
	edit := client.RawPatch(types.MergePatchType, []byte(`{"data": {"mine": "a"}}`))
	e.Check(e.Client.Patch(t.Context(), live, edit, client.FieldOwner("kubectl-edit")))
	step := e.write(plan.Adopt, configMap("a", "data: {kept: a}"))
	step.Write.Adopting, step.Write.TakesOver = true, true
	e.stage(plan.Config, step)
	e.Check(e.run())
	if data := object.StringMap(e.Live(live).Object, "data"); len(data) != 2 || data["kept"] == "" || data["mine"] == "" {
		t.Errorf("data: %v", data)
	}
}

func TestRefusedDeleteIsNotWaitedFor(t *testing.T) {
	e := beginGuarded(t)
	wait := e.wait(plan.IsGone, e.settings)
	wait.Lane, wait.Wait.UID = 1, e.settings.GetUID()
	e.stage(plan.Prune, e.delete(e.settings), wait).KeepsGoing = true
	if err := e.run(); err == nil || strings.Contains(err.Error(), "waiting") || len(e.record.Inventory) != 1 {
		t.Errorf("got %v, inventory: %v", err, e.record.Inventory)
	}
}
