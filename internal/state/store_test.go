package state_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

func (e env) wantStored(rec *state.Record) {
	e.Helper()
	if diff := cmp.Diff(rec, e.read(), cmpopts.IgnoreUnexported(state.Record{})); diff != "" {
		e.Errorf("the stored record differs (- want, + got):\n%s", diff)
	}
}

func TestRecordComesBackAsSaved(t *testing.T) {
	e := begin(t)
	rec := e.saved()
	created := rec.Version()
	ref := object.Ref{Group: "apps", Kind: "Deployment", Namespace: "team", Name: "server"}
	entry := rec.Inventory[ref]
	entry.Ref, entry.Digest, entry.Pending = ref, "abc", true
	rec.Inventory[ref], rec.DependsOn = entry, []string{"base"}
	e.Check(e.store.Save(t.Context(), rec))

	e.wantStored(rec)
	if version := rec.Version(); version == created || version != e.read().Version() {
		t.Errorf("version %q; it was %q, and the stored one is %q", version, created, e.read().Version())
	}
	secret := e.secret(recordName)
	if secret.Type != "staged-installer/record" || secret.ManagedFields[0].Manager != manager {
		t.Errorf("type %s, written by %s", secret.Type, secret.ManagedFields[0].Manager)
	}
}

func TestSaveNeverOverwritesAnotherRun(t *testing.T) {
	e := begin(t)
	stale := e.saved()
	theirs := e.read()
	theirs.Outcome = state.NewOutcome(record.Failed, "theirs")
	e.Check(e.store.Save(t.Context(), theirs))

	stale.Outcome = state.NewOutcome(record.Running, "")
	for _, rec := range []*state.Record{stale, stale, state.NewRecord(release)} {
		e.wantError(e.store.Save(t.Context(), rec), state.ErrChanged, "Secret/"+e.Name+"/"+recordName)
	}
	e.wantStored(theirs)
}

func TestSaveKeepsAnAnnotationSetMeanwhile(t *testing.T) {
	e := begin(t)
	rec := e.saved()
	e.Check(e.store.Annotate(t.Context(), release, state.SuspendAnnotation, new("true")))
	rec.Outcome = state.NewOutcome(record.Running, "")
	e.Check(e.store.Save(t.Context(), rec))
	if e.wantStored(rec); !e.read().Suspended() {
		t.Error("the suspension was lost")
	}
	e.Check(e.store.Annotate(t.Context(), release, state.SuspendAnnotation, nil))
	if e.read().Suspended() {
		t.Error("the suspension was not removed")
	}
}

func TestWritesSurviveLostReplies(t *testing.T) {
	e := begin(t)
	store, rec := e.lossyStore(), state.NewRecord(release)
	blob, err := state.Put(t.Context(), store, release, e.content(600))
	e.Check(err)
	rec.Journal = &blob
	for _, status := range []record.Status{record.Running, record.Succeeded} {
		rec.Outcome = state.NewOutcome(status, "")
		e.Check(store.Save(t.Context(), rec))
		e.wantStored(rec)
	}
	e.wantSecrets(recordName, partName(release, blob, 0), partName(release, blob, 1))
	e.Check(store.Delete(t.Context(), rec))
	e.wantSecrets()
}

// A run that is told to stop during a save must still be able to record its failure.
func TestSaveAfterOneThatFailedAndTookEffect(t *testing.T) {
	e := begin(t)
	rec, stopped := e.saved(), errors.New("stopped")
	impatient := e.storeAs(e.Config)
	impatient.Write = func(context.Context, func() error) error {
		twin := e.read()
		twin.Outcome = rec.Outcome
		return errors.Join(e.store.Save(t.Context(), twin), stopped)
	}
	rec.Outcome = state.NewOutcome(record.Running, "")
	e.wantError(impatient.Save(t.Context(), rec), stopped)

	rec.Outcome = state.NewOutcome(record.Failed, "stopped")
	e.Check(e.store.Save(t.Context(), rec))
	e.wantStored(rec)
}

// spoil overwrites one key of the stored record.
func (e env) spoil(key, value string) {
	secret := e.secret(recordName)
	secret.Data[key] = []byte(value)
	e.Check(e.Client.Update(e.Context(), secret))
}

func TestNewerFormatIsRefused(t *testing.T) {
	e := begin(t)
	e.saved()
	e.spoil("record.json", `{"format":2,"revisions":"other"}`)
	_, err := e.store.Records(t.Context())
	e.wantError(err, state.ErrNewerFormat, "Secret/"+e.Name+"/"+recordName, "use a newer installer")
}

func TestDamagedRecordIsReadAsFarAsItGoes(t *testing.T) {
	lostRevisions := state.Damage{Revisions: true}
	for name, test := range map[string]struct {
		key, value string
		want       state.Damage
	}{
		"cut record":       {"record.json", `{"format":1,`, lostRevisions},
		"empty record":     {"record.json", `{}`, lostRevisions},
		"another's record": {"record.json", `{"format":1,"name":"other"}`, lostRevisions},
		"current is gone":  {"record.json", `{"format":1,"name":"demo","current":3}`, lostRevisions},
		"no inventory":     {"inventory.json.gz", "", state.Damage{Inventory: true}},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.saved()
			e.spoil(test.key, test.value)
			rec := e.read()
			if rec.Damage != test.want || (rec.Latest() == nil) != test.want.Revisions {
				t.Errorf("got %+v", rec)
			}
			if e.Check(e.store.Save(t.Context(), rec)); e.read().Damage != (state.Damage{}) {
				t.Error("a save did not mend it")
			}
		})
	}
}

func TestCopyOfARecordIsNoRelease(t *testing.T) {
	e := begin(t)
	e.saved()
	backup := e.secret(recordName)
	backup.Name, backup.ResourceVersion = recordName+"-backup", ""
	e.Check(e.Client.Create(t.Context(), backup))
	records, err := e.store.Records(t.Context())
	if e.Check(err); len(records) != 1 || records[release].Version() != e.secret(recordName).ResourceVersion {
		t.Errorf("got %v", records)
	}
}

func TestStateOutlivesItsLabels(t *testing.T) {
	e := begin(t)
	rec := e.saved()
	content := record.Release{Documents: []object.Document{{Object: e.Object("{apiVersion: v1, kind: ConfigMap}")}}}
	unused, err := state.Put(t.Context(), e.store, release, content)
	e.Check(err)
	kept := partName(release, rec.Latest().Content, 0)
	for _, name := range []string{recordName, kept, partName(release, unused, 0)} {
		secret := e.secret(name)
		secret.Labels = nil
		e.Check(e.Client.Update(t.Context(), secret))
	}
	e.wantStored(rec)
	if contents, err := e.store.Salvage(t.Context(), rec); err != nil || len(contents) != 1 {
		t.Errorf("salvaged %d revisions: %v", len(contents), err)
	}
	e.Check(e.store.Sweep(t.Context(), e.read()))
	if e.wantSecrets(recordName, kept); e.secret(recordName).Labels["staged-installer/record"] != release {
		t.Error("a save did not bring the label back")
	}

	damaged := e.secret(recordName)
	damaged.Labels, damaged.Data = nil, nil
	e.Check(e.Client.Update(t.Context(), damaged))
	if rec = e.read(); rec == nil || !rec.Damage.Revisions {
		t.Errorf("got %+v, want a damaged record", rec)
	}
}

func TestForeignSecretInTheRecordsPlaceIsNamed(t *testing.T) {
	e := begin(t)
	e.Create("{apiVersion: v1, kind: Secret, metadata: {name: " + recordName + ", namespace: " + e.Name + "}}")
	e.wantError(e.store.Save(t.Context(), state.NewRecord(release)), nil, recordName, "not this release's record")
}

func TestSweepDeletesOnlyWhatTheRecordDoesNotName(t *testing.T) {
	e := begin(t)
	rec := e.saved()
	journal, foreign := e.put(release, e.content(600)), e.put("other", e.content(1))
	e.put(release, e.content(600))
	rec.Journal = &journal
	config, writes := e.RecordWrites(e.Config)
	store := e.storeAs(config)

	e.Check(store.Sweep(t.Context(), rec))
	e.wantSecrets(recordName, partName(release, rec.Latest().Content, 0),
		partName(release, journal, 0), partName(release, journal, 1), partName("other", foreign, 0))
	e.wantStored(rec)
	first := writes()
	if !strings.HasPrefix(first[0], http.MethodPut) {
		t.Errorf("a blob went while the stored record could still name it: %q", first)
	}
	if e.Check(store.Sweep(t.Context(), rec)); !slices.Equal(writes(), first) {
		t.Errorf("a sweep with nothing to delete wrote: %q", writes()[len(first):])
	}
}

func TestSweepWithAStaleRecordDeletesNothing(t *testing.T) {
	e := begin(t)
	stale := e.saved()
	theirs, journal := e.read(), e.put(release, e.content(1))
	theirs.Journal = &journal
	e.Check(e.store.Save(t.Context(), theirs))

	e.wantError(e.store.Sweep(t.Context(), stale), state.ErrChanged)
	e.wantSecrets(recordName, partName(release, stale.Latest().Content, 0), partName(release, journal, 0))
}

func TestDeleteRemovesTheRecordLast(t *testing.T) {
	e := begin(t)
	rec, foreign := e.saved(), e.put("other", e.content(1))
	config, writes := e.RecordWrites(e.Config)
	e.Check(e.storeAs(config).Delete(t.Context(), rec))

	e.wantSecrets(partName("other", foreign, 0))
	if all := writes(); all[len(all)-1] != "DELETE /api/v1/namespaces/"+e.Name+"/secrets/"+recordName {
		t.Errorf("writes: %q", all)
	}
	if rec.Version() != "" {
		t.Error("the record still counts as stored")
	}
}

func TestDeleteLeavesAnEmptyRecordForADaemon(t *testing.T) {
	e := begin(t)
	e.saved()
	e.Check(e.store.Annotate(t.Context(), release, state.DaemonAnnotation, new("true")))
	e.Check(e.store.Annotate(t.Context(), release, state.SuspendAnnotation, new("true")))
	e.Check(e.store.Delete(t.Context(), e.read()))

	e.wantSecrets(recordName)
	if left := e.read(); left.Outcome.Status != record.Uninstalled || left.Latest() != nil || !left.Suspended() {
		t.Errorf("left %+v", left)
	}
}

func TestCreateNamespaceCanBeRepeated(t *testing.T) {
	e := begin(t)
	store := e.lossyStore()
	store.Namespace += "-state"
	e.Check(store.CreateNamespace(t.Context()))
	e.Check(e.Client.Get(t.Context(), client.ObjectKey{Name: store.Namespace}, &corev1.Namespace{}))
}
