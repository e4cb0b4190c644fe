package sequences

import (
	"cmp"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The tools that may have been there first, by their field managers.
const (
	kubectl = client.FieldOwner("kubectl-client-side-apply")
	helm    = client.FieldOwner("helm")
)

// firstPassword is the one that manifests and other tools have in place of a generated one.
const firstPassword = "Fq3vT8mZ1xLw7cRb"

// installWith has another tool create those of the release's objects that are missing, but for hooks.
func installWith(tool client.FieldOwner) step {
	return func(w *world) {
		var made []string
		for document := range strings.SplitSeq(w.renderAsAnotherTool(), "\n---\n") {
			if o := w.Object(document); w.createAs(tool, o) {
				made = append(made, o.GetKind()+"/"+o.GetName())
			}
		}
		if len(made) == 0 {
			return
		}
		w.say("%s creates %s%s", tool, strings.Join(made, " "), w.values.comment())
		w.accepted = maps.Clone(w.values)
		w.control(w.Name)
		w.bindClaims(w.Name)
	}
}

func (w *world) renderAsAnotherTool() string {
	text := w.render(w.values, firstPassword)
	if w.form == manifest {
		return text
	}
	return text + "\n---\n" + w.renderAccounts()
}

func (w *world) createAs(tool client.FieldOwner, o object) bool {
	r := ref{o.GetKind(), o.GetName()}
	if o.GetAnnotations()["helm.sh/hook"] != "" || r.kind == widgetKind && !w.servesWidgets() {
		return false
	}
	o.SetNamespace(cmp.Or(o.GetNamespace(), w.blank(r).GetNamespace()))
	if w.getIn(o.GetNamespace(), r) != nil {
		return false
	}
	w.sign(tool, o)
	return w.store(o, tool)
}

// sign adds the labels and annotations that the tool would.
func (w *world) sign(tool client.FieldOwner, o object) {
	meta := metav1.ObjectMeta{Annotations: o.GetAnnotations()}
	if tool == helm {
		o.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm"})
		metav1.SetMetaDataAnnotation(&meta, "meta.helm.sh/release-name", w.Name)
		metav1.SetMetaDataAnnotation(&meta, "meta.helm.sh/release-namespace", w.Name)
	} else {
		applied, err := o.MarshalJSON()
		w.Check(err)
		metav1.SetMetaDataAnnotation(&meta, corev1.LastAppliedConfigAnnotation, string(applied))
	}
	o.SetAnnotations(meta.Annotations)
}
