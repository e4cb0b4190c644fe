package state_test

import (
	"errors"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

func TestBlobLargerThanASecretIsSplit(t *testing.T) {
	e := begin(t)
	content := e.content(1100)
	blob := e.put(release, content)
	if again := e.put(release, content); again != blob {
		t.Errorf("the same content became %v and then %v", blob, again)
	}
	e.wantSecrets(partName(release, blob, 0), partName(release, blob, 1), partName(release, blob, 2))
	got, err := state.Get[record.Journal](t.Context(), e.store, release, blob)
	if e.Check(err); !reflect.DeepEqual(got, content) {
		t.Error("the content came back changed")
	}
}

func TestDamagedBlobIsNamed(t *testing.T) {
	e := begin(t)
	content := e.content(600)
	blob := e.put(release, content)
	part := e.secret(partName(release, blob, 1))
	part.Data["part"][0]++
	e.wantError(e.Client.Update(t.Context(), part), nil, "immutable")

	e.Check(e.Client.Delete(t.Context(), part))
	_, err := state.Get[record.Journal](t.Context(), e.store, release, blob)
	e.wantError(err, state.ErrDamaged, "Secret/"+e.Name+"/"+part.Name+" is missing")

	changed := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: e.Name, Name: part.Name}, Data: part.Data}
	e.Check(e.Client.Create(t.Context(), changed))
	_, err = state.Get[record.Journal](t.Context(), e.store, release, blob)
	e.wantError(err, state.ErrDamaged, "does not match its checksum")

	_, err = state.Get[record.Journal](t.Context(), e.store, release, e.put(release, content))
	e.Check(err)
}

func TestPutRestoresAMissingPart(t *testing.T) {
	e := begin(t)
	content := e.content(600)
	blob := e.put(release, content)
	e.Check(e.Client.Delete(t.Context(), e.secret(partName(release, blob, 1))))
	got, err := state.Get[record.Journal](t.Context(), e.store, release, e.put(release, content))
	if e.Check(err); !reflect.DeepEqual(got, content) {
		t.Error("the content came back changed")
	}
}

func TestBlobThatMayNotBeReadIsNotCalledDamaged(t *testing.T) {
	e := begin(t)
	_, err := state.Get[record.Journal](t.Context(), e.storeAs(e.User("nobody")), release, e.put(release, e.content(1)))
	if !apierrors.IsForbidden(err) || errors.Is(err, state.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
