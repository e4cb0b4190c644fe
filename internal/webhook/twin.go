package webhook

import (
	"crypto/sha256"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/object"
)

// A webhook that fails open hides its own failure. Its twin is a copy that fails closed, and that is called only for
// probes with a label of their own. So a twin that a kill leaves behind stops no request, not even another probe.

const (
	// TwinOfLabel marks a twin's configuration, with the name of the release that made it.
	TwinOfLabel = "staged-installer/twin-of"
	// TwinLabel is on the probes for a twin, with the name of its configuration.
	TwinLabel = "staged-installer/twin"
	// LoadedLabel makes a twin refuse a probe without a call, which shows that the API server has loaded the twin.
	LoadedLabel = "staged-installer/twin-loaded"

	loadedSign = "staged-installer/the-twin-is-loaded"
)

// TwinID names the webhook's twin.
func (w Webhook) TwinID() ID {
	sum := sha256.Sum256([]byte(w.Configuration.String() + " " + w.Name))
	name := fmt.Sprintf("staged-installer-twin-%x", sum[:6])
	return ID{Configuration: object.NewRef(w.Configuration.GroupKind(), "", name), Name: name + ".staged-installer.invalid"}
}

// Twin returns the configuration of the webhook's twin.
func (w Webhook) Twin(release string) (*object.Object, error) {
	id, spec := w.TwinID(), w.Spec
	spec.Name, spec.FailurePolicy = id.Name, new(admissionv1.Fail)
	spec.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{TwinLabel: id.Configuration.Name}}
	spec.MatchConditions = []admissionv1.MatchCondition{
		{Name: Name, Expression: DormantExpression},
		{Name: LoadedLabel, Expression: fmt.Sprintf("!(%q in object.metadata.labels) || object.metadata.labels[%q] == ''", LoadedLabel, loadedSign)},
	}
	entry, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
	twin := &object.Object{Object: map[string]any{"webhooks": []any{entry}}}
	twin.SetGroupVersionKind(id.Configuration.GroupKind().WithVersion("v1"))
	twin.SetName(id.Configuration.Name)
	twin.SetLabels(map[string]string{TwinOfLabel: release})
	return twin, err
}

// TwinOf returns the release that made a twin's configuration, or "" for any other object.
func TwinOf(o *object.Object) string {
	return object.String(o.Object, "metadata", "labels", TwinOfLabel)
}

// ShowsTwin reports whether an error is a twin's reply to a probe with LoadedLabel.
func ShowsTwin(err error) bool { return err != nil && strings.Contains(err.Error(), loadedSign) }
