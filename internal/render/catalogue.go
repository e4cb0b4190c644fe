package render

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

func moveToStage(documents []object.Document, stage string) {
	if stage == "" {
		return
	}
	for _, document := range documents {
		object.Set(document.Object.Object, stage, "metadata", "annotations", object.StageAnnotation)
	}
}

// addEntry adds what the catalogue knows about a source, whose documents it changes in place.
func (l *Loaded) addEntry(fetched source.Fetched, documents []object.Document, disabledWebhooks []string) {
	entry := fetched.Entry
	l.entries = append(l.entries, entry)
	if entry.Notice != "" {
		l.Notices = append(l.Notices, entry.Notice)
	}
	for _, denial := range entry.Denies {
		if !slices.Contains(disabledWebhooks, denial.Webhook) && servesKindOf(documents, denial.Object) {
			check := object.Document{Object: denial.Object.DeepCopy(), Origin: fetched.Digest.Source}
			check.Object.SetName("staged-installer-check")
			l.Checks = append(l.Checks, object.Check{Document: check, Denied: true, Webhook: denial.Webhook})
		}
	}
	for _, filled := range entry.Filled {
		for i, document := range documents {
			if document.Object.GetKind() == filled.Kind {
				documents[i].Rules.Filled = append(document.Rules.Filled, filled.Path)
			}
		}
	}
	l.LeastKubernetes = cmp.Or(entry.LeastKubernetes(), l.LeastKubernetes)
}

func servesKindOf(documents []object.Document, o *object.Object) bool {
	kind := o.GroupVersionKind()
	return slices.ContainsFunc(documents, func(d object.Document) bool {
		spec := object.Map(d.Object.Object, "spec")
		return object.KindOf(d.Object) == object.CRD &&
			object.String(spec, "group") == kind.Group && object.String(spec, "names", "kind") == kind.Kind &&
			object.Bool(object.Named(spec, kind.Version, "versions"), "served")
	})
}
