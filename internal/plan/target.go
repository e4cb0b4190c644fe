package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// MovableStages are the values of the stage annotation.
var MovableStages = []StageName{Config, Workloads, Resources, PostInstall}

func (p *Plan) addTarget(d Desired) {
	target := &Target{Desired: d, Live: p.Snapshot.Live[d.Ref], Stage: p.stageOf(d)}
	p.Targets = append(p.Targets, target)
	p.targets[d.Ref] = target
}

func (p *Plan) stageOf(d Desired) StageName {
	asked := StageName(object.String(d.Object.Object, "metadata", "annotations", object.StageAnnotation))
	switch ref := d.Ref; {
	case ref.IsWebhookConfiguration(), ref.Is(object.APIService):
		return Webhooks
	case slices.Contains(MovableStages, asked):
		return asked
	case ref.Is(object.Namespace, object.CRD):
		return CRDs
	case ref.IsWorkload(), ref.Is(object.Autoscaler, object.DisruptionBudget):
		return Workloads
	case d.OwnKind, !d.Served(), p.servedByRelease(ref):
		return Resources
	}
	return Config
}

// servedByRelease reports whether an APIService of the release serves the kind.
func (p *Plan) servedByRelease(ref object.Ref) bool {
	return !ref.IsBuiltIn() && slices.ContainsFunc(p.Desired, func(d Desired) bool {
		return d.Ref.Is(object.APIService) && object.String(d.Object.Object, "spec", "group") == ref.Group
	})
}

// MissingNamespaces returns the namespaces that objects need, and that neither exist nor are shipped.
func (p *Plan) MissingNamespaces() []string {
	return slices.DeleteFunc(Namespaces(p.Desired), func(name string) bool {
		_, exists := p.Snapshot.Namespaces[name]
		return exists || slices.ContainsFunc(p.Desired, func(d Desired) bool {
			return d.Ref == object.NewRef(object.Namespace, "", name)
		})
	})
}

func (p *Plan) missingNamespaces() []Desired {
	var implied []Desired
	if p.Options.CreateNamespace {
		for _, name := range p.MissingNamespaces() {
			implied = append(implied, impliedNamespace(name))
		}
	}
	return implied
}

// decide chooses the action for one object, and what is sent for it.
func (p *Plan) decide(t *Target) {
	if reason, unreadable := p.Snapshot.Unreadable[t.Ref]; unreadable {
		t.Action, t.Stage, t.Reason = Postpone, Resources, reason
		return
	}
	if t.Live != nil && t.Live.GetDeletionTimestamp() != nil && !t.Ref.IsBuiltIn() {
		// Its finalizer may need the very controller or webhook that the pass brings back.
		t.Action, t.Stage, t.Reason = Postpone, Resources, object.WhyNotGone(t.Live)
		return
	}
	if !t.Served() {
		t.Action, t.Stage, t.Reason = Postpone, Resources, "the cluster does not serve "+t.Object.GetAPIVersion()+" "+t.Ref.Kind+" yet"
		return
	}
	if p.Options.Mode == Install && p.decideSharing(t) {
		return
	}
	t.Adopting = p.Options.Mode == Install && p.needsAdoption(t)
	p.compose(t)
	switch {
	case t.Ref.Is(object.Job):
		p.decideJob(t)
	case t.Live == nil:
		t.Action, t.Reason = Create, p.whyCreate(t)
	case p.Options.Mode == Install:
		p.decideUpdate(t)
	}
	if t.Action == "" {
		t.Send = nil
	}
}

// decideSharing reports whether the object is another release's.
func (p *Plan) decideSharing(t *Target) bool {
	if t.Live == nil {
		return false
	}
	if owner := object.ReleaseOf(t.Live); owner != "" && owner != p.Release.Name {
		t.Owner = owner
		theirs := t.Object.DeepCopy()
		object.Set(theirs.Object, owner, "metadata", "labels", object.ReleaseLabel)
		known, recorded := p.History.Inventory[t.Ref]
		t.Shared = t.Ref.Is(object.Namespace) || identical(theirs, t.Live, owner) || (recorded && known.Digest == t.Digest)
	}
	return t.Owner != ""
}

func identical(shipped, live *object.Object, owner string) bool {
	return object.Matches(shipped.Object, live.Object) && len(object.Drift(shipped, live, object.Manager(owner))) == 0
}

const missing = "missing"

func (p *Plan) whyCreate(t *Target) string {
	if p.Options.Mode == Repair || p.History.Inventory[t.Ref].Digest != "" {
		return missing
	}
	return "new"
}

func (p *Plan) decideUpdate(t *Target) {
	entry, known := p.History.Inventory[t.Ref]
	if !t.Adopting && entry.Digest == t.Digest {
		t.Drift = slices.DeleteFunc(p.drift(t), func(field string) bool { return slices.Contains(p.Options.Contested[t.Ref], field) })
	}
	switch {
	case t.Adopting:
		t.Action, t.Reason = Adopt, "installed by "+installerOf(t.Live)
	case entry.Digest != t.Digest && entry.Digest != "":
		t.Action, t.Reason = Update, withFields("changed in the release", changedPaths(p.Changes(t)))
	case len(t.Drift) > 0:
		t.Action, t.Reason = Update, withFields("drifted", t.Drift)
	case !known || entry.Pending || entry.Digest == "" || t.Carry:
		t.Action, t.Reason = Update, "an earlier run did not confirm it"
	default:
		return
	}
	if field := p.immutableChange(t); field != "" {
		p.recreate(t, Recreate, field+" cannot be changed in place")
	}
}

// recreate turns a target into one that is written as if it were new.
func (p *Plan) recreate(t *Target, action Action, reason string) {
	live, edits := t.Live, t.Edits
	t.Live, t.Edits, t.Before = nil, nil, nil
	p.compose(t)
	t.Live, t.Edits, t.Action, t.Reason = live, nil, action, reason
	t.carry(edits)
	t.keepIgnored(t.Send, live)
	if replicas, kept := p.autoscaledReplicas(t); kept {
		object.Set(t.Send.Object, replicas, "spec", "replicas")
	}
}

// drift lists what someone changed. Data is compared by value, since equal edits are no drift.
func (p *Plan) drift(t *Target) []string {
	sent := t.Send
	if len(t.Rules.Ignored) > 0 {
		sent = sent.DeepCopy()
		for _, pointer := range slices.Backward(t.Rules.Ignored) {
			pointer.Remove(sent.Object)
		}
	}
	var drifted []string
	if t.Ref.Is(object.ConfigMap, object.Secret) {
		sent = &object.Object{Object: maps.Clone(sent.Object)}
		for _, field := range dataFields {
			delete(sent.Object, field)
			drifted = append(drifted, dataDrift(t, field)...)
		}
	}
	if t.Ref.IsWebhookConfiguration() {
		sent = withoutGates(sent)
	}
	return append(drifted, object.Drift(sent, t.Live, p.Manager)...)
}

// Changes lists how the write changes the live object, as far as that is known without the server.
func (p *Plan) Changes(t *Target) []object.Change {
	if t.Live == nil || t.Send == nil {
		return nil
	}
	changes := object.Compare(t.Send.Object, t.Live.Object)
	if previous := p.History.Previous[t.Ref]; previous != nil {
		for _, dropped := range object.Compare(previous.Object, t.Object.Object) {
			kept := slices.ContainsFunc(t.Edits, func(edit Edit) bool { return edit.Field+"."+edit.Key == dropped.Path })
			if dropped.From == nil && !kept {
				changes = append(changes, object.Change{Path: dropped.Path, From: dropped.To})
			}
		}
	}
	return changes
}

func changedPaths(changes []object.Change) []string {
	var fields, metadata []string
	for _, change := range changes {
		if strings.Contains(change.Path, "metadata.") {
			metadata = append(metadata, change.Path)
		} else {
			fields = append(fields, change.Path)
		}
	}
	// Version labels change in every release, and say the least.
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

// planWrites turns the targets' actions into steps.
func (p *Plan) planWrites() {
	for _, t := range p.Targets {
		switch {
		case t.Action != "" && t.Ref.IsWebhookConfiguration():
			p.planWebhookWrites(t)
		case t.Action != "":
			p.add(t.Stage, Step{Action: t.Action, Object: t.Ref, Reason: t.Reason, Target: t})
		}
	}
	for _, t := range p.Targets {
		switch {
		case t.AwaitJob:
			p.add(awaitedIn(t), Step{Action: Wait, Object: t.Ref, Reason: "until it completes", Target: t})
		case t.Ref.KeepsPodsRunning() && t.Action.Writes() && !p.serves(t):
			p.add(awaitedIn(t), Step{Action: Wait, Object: t.Ref, Reason: "until it is rolled out", Target: t})
		}
	}
}

func awaitedIn(t *Target) StageName {
	if t.Stage == PostInstall {
		return PostInstall
	}
	return Ready
}

func (p *Plan) findTerminating() {
	refs := map[object.Ref]bool{}
	for _, t := range p.Targets {
		if t.Action != Postpone && (!t.Ref.Is(object.Job) || t.Action != "") {
			refs[t.Ref] = true
		}
		refs[object.NewRef(object.Namespace, "", t.Ref.Namespace)] = true
	}
	for _, ref := range object.SortedRefs(refs) {
		if live := p.Snapshot.Live[ref]; live != nil && live.GetDeletionTimestamp() != nil {
			p.Terminating = append(p.Terminating, live)
		}
	}
}
