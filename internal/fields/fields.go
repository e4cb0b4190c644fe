// Package fields decides who gets each field of one object. From its shipped, live and previous form it works out
// what to send, what has drifted, and which hand edits stay. It is pure.
package fields

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Input is one object in its three forms, and whose its fields are.
type Input struct {
	Shipped *object.Object
	// Live is nil for an object that does not exist.
	Live *object.Object
	// Previous is the object in the last revision that succeeded, or nil.
	Previous *object.Object
	// PreviousUnknown means that the user may not read that revision.
	PreviousUnknown bool
	// Applied means that the record confirms a write of Shipped.
	Applied bool
	// LastWriteUnknown means that a run that failed may have written the object with neither Shipped nor Previous.
	LastWriteUnknown bool
	// Tried holds the object as each such run had it, as far as that is known.
	Tried []*object.Object
	// Stored is what the record says of the last write.
	Stored record.Stored
	Rules  object.Rules
	// Manager is the release's field manager.
	Manager string
	// Adopting counts the fields of the tool that installed Live as the release's.
	Adopting bool
	// Installers is the result of InstallersOf for the release's objects.
	Installers []string
	// Moved means that Live comes from another release.
	Moved bool
	// Saved are hand edits that an earlier run stored before it deleted the object.
	Saved []record.Edit
	// Autoscaler is the HPA of a workload, or nil.
	Autoscaler *object.Object
	// ClaimsCA sends the shipped caBundle, although a controller has written the live one.
	ClaimsCA bool
}

func (in Input) ref() object.Ref { return object.RefOf(in.Shipped) }

// Write is what brings a live object to its shipped content, and what it leaves alone.
type Write struct {
	Input
	// Send is the shipped object without the fields that others rightly own.
	Send *object.Object
	// Before is a merge patch for a change that server-side apply cannot make, or nil.
	Before map[string]any
	// Edits are the keys that others have set, and that stay.
	Edits []record.Edit
	// Carries means that Send holds the edits, and that they need a manager of their own.
	Carries bool
	// Kept are hand edits of other fields, which stay because reverting them would lose data.
	Kept []record.Edit
	// Added has the terms in Send that a platform has added.
	Added record.Digests
	// Overwrites lists the other tool's settings that an adoption changes.
	Overwrites []Setting
}

// Compose works out the write for an object. It changes nothing in its input.
func Compose(in Input) *Write {
	w := &Write{Input: in}
	if in.ref().IsWebhookConfiguration() {
		var configuration Configuration
		configuration, w.Added = in.configuration()
		w.Send = configuration.Compose(in.Live, in.Manager, false)
		w.Overwrites = w.changedSettings()
		return w
	}
	w.Send = copyToSend(in)
	w.Added = addTo(w.Send, in.addedByPlatform())
	whole := part{owners: in.Owners(), send: w.Send.Object, live: in.Owners().fields()}
	switch in.ref().GroupKind() {
	case object.ConfigMap, object.Secret:
		w.composeData()
	case object.CRD:
		w.composeConversion(whole)
	case object.APIService:
		whole.cedeCA(in.ClaimsCA, "spec", "caBundle")
		if object.String(whole.live, "spec", "caBundle") != "" {
			// The server refuses this field beside a CA.
			whole.cedeToController("spec", "insecureSkipTLSVerify")
		}
	case object.VolumeClaim, object.Volume, object.StatefulSet:
		w.keepVolumes(whole)
	case object.ClusterRole:
		if object.Value(w.Send.Object, "aggregationRule") != nil {
			delete(w.Send.Object, "rules")
		}
	}
	if in.ref().IsWorkload() && in.Live != nil {
		w.composeWorkload(whole)
	}
	w.leaveIgnored(w.Send)
	w.Overwrites = append(w.Overwrites, w.changedSettings()...)
	return w
}

// AsNew returns the write of a successor that is created once the live object is deleted. It has all that must outlive that one.
func (w *Write) AsNew() *Write {
	absent := w.Input
	// The saved edits that still hold are among the write's own.
	absent.Live, absent.Saved = nil, nil
	next := Compose(absent)
	next.Input, next.Overwrites = w.Input, w.Overwrites
	next.carry(slices.Concat(w.Edits, w.keptBySuccessor(), w.ignoredKeysOfOthers()))
	w.leaveIgnored(next.Send)
	if replicas, kept := w.autoscaledReplicas(); kept {
		object.Set(next.Send.Object, replicas, "spec", "replicas")
	}
	return next
}

// copyToSend shares a CRD's schemas, which are most of a release's bytes.
func copyToSend(in Input) *object.Object {
	spec := maps.Clone(object.Map(in.Shipped.Object, "spec"))
	versions, hasVersions := spec["versions"]
	if !in.ref().Is(object.CRD) || !hasVersions || len(in.Rules.Ignored) > 0 {
		return in.Shipped.DeepCopy()
	}
	delete(spec, "versions")
	rest := &object.Object{Object: maps.Clone(in.Shipped.Object)}
	rest.Object["spec"] = spec
	rest = rest.DeepCopy()
	object.Set(rest.Object, versions, "spec", "versions")
	return rest
}

// patchFirst sets a field, or removes it for nil, in the merge patch that precedes the apply.
func (w *Write) patchFirst(value any, path ...string) {
	if w.Before == nil {
		w.Before = map[string]any{}
	}
	object.Set(w.Before, value, path...)
}
