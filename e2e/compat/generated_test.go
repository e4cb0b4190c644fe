package compat

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// withoutCharts are the released commits that could not install one.
var withoutCharts = []string{"3572af6"}

const generating = "apply -f generating --name NAME -n NAME --create-namespace"

// secrets returns the values in the release's namespace, by Secret/KEY.
func (r *release) secrets() map[string]string {
	var list corev1.SecretList
	r.Check(r.Client.List(r.Context(), &list, client.InNamespace(r.ID)))
	values := map[string]string{}
	for _, secret := range list.Items {
		for key, value := range secret.Data {
			values[secret.Name+"/"+key] = string(value)
		}
	}
	return values
}

// recordGenerated leaves a record that also holds the password of a Secret which was pruned, and a copy of that password.
func recordGenerated(r *release, path string) {
	r.Exits(0, generating+" --set extra=true")
	r.Check(r.Client.Create(r.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.ID, Name: "copy"}, StringData: map[string]string{"of-extra": r.secrets()["extra/password"]},
	}))
	r.Exits(0, generating)
	r.saveFixture(path)
}

func TestGeneratedValuesStay(t *testing.T) {
	forEachCommit(t, func(t *testing.T, commit string) {
		name, path := "generated-"+commit, filepath.Join(fixtures, commit, "generated.yaml")
		if slices.Contains(withoutCharts, commit) {
			return
		} else if *record != "" && !t.Run("record", func(t *testing.T) { recordGenerated(newRelease(t, name), path) }) {
			t.FailNow()
		}
		r := newRelease(t, name)
		r.restoreObjects(path)
		want := r.secrets()
		r.WritesNothing(generating)

		const changed = generating + " --set level=debug,extra=true,users={eve,bob}"
		r.Exits(0, changed)
		want["drawn/level"], want["extra/password"] = "debug", want["copy/of-extra"]
		if got := r.secrets(); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		r.WritesNothing(changed)
	})
}
