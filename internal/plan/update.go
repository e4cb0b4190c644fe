package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// decideUpdate chooses the action for an object that exists. Drift in a contested field causes no write.
func (t *Target) decideUpdate(contested []string) {
	t.onlyIgnoredChanged = t.changesOnlyIgnored()
	unchanged := t.entry.Digest == t.Digest || t.onlyIgnoredChanged
	if !t.Adopting && unchanged {
		t.Drift = slices.DeleteFunc(t.drift(), func(field string) bool { return slices.Contains(contested, field) })
	}
	switch {
	case t.Adopting:
		t.Action, t.Reason = Adopt, whyAdopted(t.Live)
	case t.entry.Digest == unknownDigest:
		t.Action, t.Reason = Update, withFields("differs from the release", changedPaths(t.Changes()))
	case !unchanged && t.entry.Digest != "":
		t.Action, t.Reason = Update, withFields("changed in the release", changedPaths(t.Changes()))
	case len(t.Drift) > 0:
		t.Action, t.Reason = Update, withFields("drifted", t.Drift)
	case !t.listed || t.entry.Pending || t.entry.Digest == "" || t.carries:
		t.Action, t.Reason = Update, "an earlier run did not confirm it"
	}
}

// changesOnlyIgnored compares with the last revision, if that is what was last applied, under the same ignored paths.
func (t *Target) changesOnlyIgnored() bool {
	return len(t.Rules.Ignored) > 0 && t.previous != nil && !t.entry.Pending && t.entry.Digest != t.Digest &&
		t.entry.Digest == object.Digest(t.previous)+ignoredDigest(t.Desired) &&
		object.Digest(t.withoutIgnored(t.previous)) == object.Digest(t.withoutIgnored(t.Object))
}

func (t *Target) withoutIgnored(o *object.Object) *object.Object {
	if len(t.Rules.Ignored) > 0 {
		o = o.DeepCopy()
	}
	for _, pointer := range slices.Backward(t.Rules.Ignored) {
		pointer.Remove(o.Object)
	}
	return o
}

// drift lists what someone changed. Data is compared by value, since equal edits are no drift.
func (t *Target) drift() []string {
	sent := t.withoutIgnored(t.Send)
	var drifted []string
	if t.Ref.HasKeys() {
		sent = &object.Object{Object: maps.Clone(sent.Object)}
		for _, field := range object.DataFields {
			delete(sent.Object, field)
			drifted = append(drifted, t.dataDrift(field)...)
		}
	}
	if t.Ref.IsWebhookConfiguration() {
		sent = withoutGates(sent)
	}
	return append(drifted, object.Drift(sent, t.Live, t.manager)...)
}

// Changes lists how the write changes the live object, as far as that is known without the server.
func (t *Target) Changes() []object.Change {
	if t.Live == nil || t.Send == nil {
		return nil
	}
	changes := object.Compare(t.Send.Object, t.Live.Object)
	if t.guessed && !t.Adopting {
		for _, path := range t.droppedFields() {
			changes = append(changes, object.Change{Path: path.String(), From: path.In(t.Live)})
		}
	}
	if t.previous == nil {
		return changes
	}
	for _, dropped := range object.Compare(t.withoutIgnored(t.previous).Object, t.withoutIgnored(t.Object).Object) {
		kept := slices.ContainsFunc(t.Edits, func(edit Edit) bool { return edit.Field+"."+edit.Key == dropped.Path })
		if dropped.From == nil && !kept {
			changes = append(changes, object.Change{Path: dropped.Path, From: dropped.To})
		}
	}
	return changes
}

// changes reports whether the write sets a field to something new, or drops a part of it.
func (t *Target) changes(field string) bool {
	path := strings.Split(field, ".")
	sent, live := object.Value(t.Send.Object, path...), object.Value(t.Live.Object, path...)
	switch {
	case sent != "" && !object.Matches(sent, live):
		return true
	case field == "spec.selector":
		return !object.Matches(live, sent)
	case t.previous == nil:
		return false
	}
	before := object.Value(t.previous.Object, path...)
	return object.Matches(before, live) && !object.Matches(before, object.Value(t.Object.Object, path...))
}

// changedPaths puts metadata last, because version labels change in every release and say the least.
func changedPaths(changes []object.Change) []string {
	var fields, metadata []string
	for _, change := range changes {
		if strings.Contains(change.Path, "metadata.") {
			metadata = append(metadata, change.Path)
		} else {
			fields = append(fields, change.Path)
		}
	}
	return append(fields, metadata...)
}

func withFields(reason string, fields []string) string {
	if len(fields) == 0 {
		return reason
	}
	// A path into a CRD's schema can fill several lines.
	const longest = 80
	first := []rune(fields[0])
	if len(first) > longest {
		first = slices.Concat(first[:longest/2], []rune("…"), first[len(first)-longest/2:])
	}
	if len(fields) == 1 {
		return reason + ": " + string(first)
	}
	return fmt.Sprintf("%s: %s and %d more", reason, string(first), len(fields)-1)
}
