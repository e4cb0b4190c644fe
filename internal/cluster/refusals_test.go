package cluster

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/staged-installer/installer/internal/object"
)

func TestOnlyAFieldThatCannotChangeIsImmutable(t *testing.T) {
	path := field.NewPath("spec", "a")
	invalid := func(errs ...*field.Error) *apierrors.StatusError {
		return apierrors.NewInvalid(object.Service, "web", errs)
	}
	byAdmission := func(message, place string) error {
		err := invalid()
		err.ErrStatus.Message, err.ErrStatus.Details.Causes = message, []metav1.StatusCause{{Field: place, Message: message}}
		return err
	}
	for err, want := range map[error]string{
		invalid(field.Invalid(path, 1, "field is immutable")):                                           "spec.a",
		invalid(field.Required(path.Child("b"), ""), field.Invalid(path, 1, "may not change once set")): "spec.a",
		invalid(field.Forbidden(path, "updates to parameters are forbidden.")):                          "spec.a",
		invalid(field.Invalid(path, 70000, "must be between 1 and 65535")):                              "",
		invalid(field.Invalid(path, "immutable", "is not a colour")):                                    "",
		byAdmission("policy 'a' with binding 'b' denied request: the owner is immutable", ""):           "",
		byAdmission("ValidatingAdmissionPolicy 'a' with binding 'b' denied request: immutable", "a"):    "",
		byAdmission(`admission webhook "a.test" denied the request: field is immutable`, "spec.a"):      "",
		byAdmission("some other plugin says that it is immutable", ""):                                  "",
	} {
		if got := RefusalOf(err).Immutable; got != want {
			t.Errorf("%v: got %q, want %q", err, got, want)
		}
	}
}

func TestRefusalNamesWhatStandsInTheWay(t *testing.T) {
	taken := RefusalOf(errors.New(`spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated`))
	rival := errors.New(`PriorityClass old.one is already marked as default. Only one default can exist`)
	if taken.Taken != "30080" || !NamesConflictWith(rival, "old.one") || NamesConflictWith(rival, "old") || NamesConflictWith(errors.New("old.one is too long"), "old.one") {
		t.Errorf("got %+v and %+v", taken, RefusalOf(rival))
	}
}
