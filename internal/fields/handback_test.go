package fields_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
)

func TestHandedBack(t *testing.T) {
	const repair = object.RepairManager
	helm := fields.Manager{Name: "helm", Operation: metav1.ManagedFieldsOperationApply}
	for _, test := range []struct {
		before string
		heir   fields.Manager
		after  string
	}{
		{repair + "/Apply", helm, "helm/Apply"},
		{repair + "/Apply webhook/Update", fields.Manager{Name: "kubectl-client-side-apply", Operation: "Update"}, "kubectl-client-side-apply/Update webhook/Update"},
		{"helm/Apply " + repair + "/Update", helm, "helm/Apply"},
		{"helm/Apply " + repair + "/Apply", helm, "helm/Apply"},
		{repair + "/Apply", fields.Manager{}, ""},
		{"helm/Apply", helm, ""},
	} {
		var entries []metav1.ManagedFieldsEntry
		for entry := range strings.FieldsSeq(test.before) {
			name, operation, _ := strings.Cut(entry, "/")
			entries = append(entries, metav1.ManagedFieldsEntry{Manager: name, Operation: metav1.ManagedFieldsOperationType(operation)})
		}
		live := &object.Object{}
		live.SetManagedFields(entries)
		var after []string
		entries, changed := fields.HandedBack(live, test.heir)
		for n := 0; changed && n < len(entries); n++ {
			after = append(after, entries[n].Manager+"/"+string(entries[n].Operation))
		}
		if got := strings.Join(after, " "); got != test.after {
			t.Errorf("%s: got %q, want %q", test.before, got, test.after)
		}
	}
}
