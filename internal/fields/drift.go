package fields

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// Drift lists the fields that do not have their shipped value, apart from what the last write has made of them.
func (w *Write) Drift() (drifted []string) {
	known := w.Stored.Rewritten
	for _, difference := range differences(w.Send, w.Live, w.Manager) {
		isCeded := difference.Unsent && (difference.Path.In(w.Shipped) != nil || difference.Path.In(w.WithoutIgnored(w.Live)) == nil)
		isKnown := known.Has(digestOf(difference)) || (known == "" && difference.Slight) ||
			(w.ref().IsWebhookConfiguration() && known.Has(digestOfValue(difference.Path, w.Live)))
		if !isCeded && !isKnown && !w.isBetweenCAs(difference.Path) {
			drifted = append(drifted, difference.Path.String())
		}
	}
	for _, field := range object.DataFields {
		for _, key := range slices.Sorted(maps.Keys(object.Map(w.Before, field))) {
			drifted = append(drifted, field+"."+key)
		}
	}
	for _, condition := range w.HandMadeConditions() {
		drifted = append(drifted, ConditionPath(condition).String())
	}
	return slices.Compact(drifted)
}

// isBetweenCAs reports whether a field is a caBundle in which the release has left an old CA beside the shipped one, for old pods.
func (w *Write) isBetweenCAs(path object.FieldPath) bool {
	if path.LastName() != "caBundle" {
		return false
	}
	live, _ := path.In(w.Live).(string)
	sent, _ := path.In(w.Send).(string)
	return webhook.ValidCA(sent) && webhook.JoinCAs(live, sent) == live && w.Owners().Ours(path)
}

// Rewritten returns what the server and its admission have changed in an object, from the reply to its write.
func Rewritten(sent, reply *object.Object, manager string) record.Digests {
	rewritten := record.None
	for _, difference := range differences(sent, reply, manager) {
		rewritten = rewritten.With(digestOf(difference))
	}
	return rewritten
}

// differences leaves out the gates, which are not the release's.
func differences(sent, live *object.Object, manager string) []object.Difference {
	if object.RefOf(sent).IsWebhookConfiguration() {
		sent, live = withoutGates(sent), withoutGates(live)
	}
	return object.Differences(sent, live, manager)
}

func digestOf(difference object.Difference) string {
	return shortDigest(difference.Path, difference.Live)
}

func shortDigest(path object.FieldPath, value any) string {
	encoded, _ := json.Marshal(value) // It was decoded from JSON.
	return object.DigestOfAll([]string{path.String() + " " + string(encoded)})[:12]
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

func digestOfValue(path object.FieldPath, live *object.Object) string {
	return shortDigest(path, []any{"whole", path.In(live)})
}
