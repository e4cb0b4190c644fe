package fields

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Drift lists what someone changed. Data is compared by value, since equal edits are no drift.
func (w *Write) Drift() []string {
	sent := w.WithoutIgnored(w.Send)
	var drifted []string
	if w.ref().HasKeys() {
		sent = &object.Object{Object: maps.Clone(sent.Object)}
		for _, field := range object.DataFields {
			delete(sent.Object, field)
			drifted = append(drifted, w.dataDrift(field)...)
		}
	}
	if w.ref().IsWebhookConfiguration() {
		sent = withoutGates(sent)
	}
	return append(drifted, object.Drift(sent, w.Live, w.Manager)...)
}

func (w *Write) dataDrift(field string) []string {
	var drifted []string
	sent, live := object.Map(w.Send.Object, field), object.Map(w.Live.Object, field)
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		if live[key] != sent[key] {
			drifted = append(drifted, field+"."+key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object.Map(w.Before, field))) {
		drifted = append(drifted, field+"."+key)
	}
	return drifted
}

// WithoutIgnored returns an object without the fields that the release leaves to others.
func (in Input) WithoutIgnored(o *object.Object) *object.Object {
	if len(in.Rules.Ignored) > 0 {
		o = o.DeepCopy()
	}
	for _, pointer := range slices.Backward(in.Rules.Ignored) {
		pointer.Remove(o.Object)
	}
	return o
}
