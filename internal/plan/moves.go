package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// An object moves between the releases of one config by its label. The release that drops it and the one that
// ships it both set that to the same value, so they may run in either order, or side by side.

// Siblings holds what each of the config's other releases ships, by its name.
type Siblings map[string]map[object.Ref]*object.Object

// heirOf returns another release that ships an object, or "".
func (s Siblings) heirOf(ref object.Ref) string {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if s[name][ref] != nil {
			return name
		}
	}
	return ""
}

// Drops reports whether the release gives up an object that exists, so that a plan must know its siblings.
func (in Input) Drops() bool {
	dropped := maps.Clone(in.History.Inventory)
	for _, d := range in.Desired {
		delete(dropped, d.Ref)
	}
	for ref := range dropped {
		if in.Snapshot.Live[ref] != nil {
			return true
		}
	}
	return false
}

// Arrivals returns the objects that may be moving here, each with the release that has written it.
// That is "" where only the records can tell: for a Job that is gone, and where managedFields are lost.
func (in Input) Arrivals() map[object.Ref]string {
	arrivals := map[object.Ref]string{}
	for _, d := range in.Desired {
		switch live := in.Snapshot.Live[d.Ref]; {
		case d.Hook, d.Ref.Is(object.Namespace), in.History.Inventory[d.Ref].Digest != "":
		case live == nil && d.Ref.Is(object.Job):
			arrivals[d.Ref] = ""
		case live != nil && object.ReleaseOf(live) != "":
			owner := object.ReleaseOf(live)
			if writer := writingRelease(live, owner); owner != in.Release.Name || writer != owner {
				arrivals[d.Ref] = writer
			}
		}
	}
	return arrivals
}

// OthersObjects returns the shipped objects that another release owns now, or had until they were deleted.
func (in Input) OthersObjects() []Desired {
	return slices.DeleteFunc(slices.Clone(in.Desired), func(d Desired) bool {
		last := cmp.Or(in.Snapshot.Live[d.Ref], in.History.Previous[d.Ref])
		return last == nil || object.ReleaseOf(last) == "" || object.ReleaseOf(last) == in.Release.Name
	})
}

// findMoves finds the objects that come from another release. History.Previous has them as that one shipped them.
func findMoves(a *Analysis) {
	for _, t := range a.Targets {
		if t.Live == nil {
			t.inheritJob(a.Siblings)
			continue
		}
		owner, writer := object.ReleaseOf(t.Live), cmp.Or(writingRelease(t.Live, t.release), t.giver())
		shipped, isSibling := a.Siblings[owner]
		switch {
		case owner == t.release && writer != t.release:
			t.MovedFrom = writer // That release has run first.
		case isSibling && shipped[t.Ref] == nil:
			t.MovedFrom = owner
		case owner != "" && owner != t.release && !t.listed && handedOverInVain(t, owner):
			t.MovedFrom = owner
		}
		t.Adopting = t.Adopting || t.MovedFrom != ""
		t.inheritJob(a.Siblings)
	}
}

// giver returns the other release that the target's previous revision is from, or "".
func (t *Target) giver() string {
	if t.previous == nil || object.ReleaseOf(t.previous) == t.release {
		return ""
	}
	return object.ReleaseOf(t.previous)
}

// inheritJob records for a Job that moves here which content has run, so that only another content runs.
func (t *Target) inheritJob(siblings Siblings) {
	_, isSibling := siblings[t.giver()]
	if !t.Ref.Is(object.Job) || t.giver() == "" || (t.MovedFrom == "" && (t.Live != nil || !isSibling)) {
		return
	}
	ran := copyMetadata(t.previous)
	object.Set(ran.Object, t.release, "metadata", "labels", object.ReleaseLabel)
	// A live Job of the same content shows by itself how it has ended.
	if digest := object.Digest(ran); t.Live == nil || digest != t.Digest {
		t.entry = Entry{Ref: t.Ref, Digest: digest}
	}
}

// ranElsewhere reports whether the target is a Job whose success inheritJob has taken from another release.
func (t *Target) ranElsewhere() bool { return t.giver() != "" && t.entry.Digest == t.Digest }

// handedOverInVain reports whether the release gave an object to one that never took it.
func handedOverInVain(t *Target, heir string) bool {
	labelled := object.Owners(t.Live, object.FieldPath{}.Field("metadata", "labels", object.ReleaseLabel))
	return slices.Contains(labelled, t.manager) && writingRelease(t.Live, heir) != heir
}

// writingRelease returns a release that has written an object, the preferred one if that has, or "".
func writingRelease(live *object.Object, preferred string) (release string) {
	for _, manager := range object.Owners(live, nil) {
		if name, isRelease := strings.CutPrefix(manager, object.ManagerPrefix); isRelease && release != preferred {
			release = name
		}
	}
	return release
}

// returns reports whether the release left the object at a prune, and no other installer has written it since.
func (t *Target) returns() bool {
	if !t.Adopting {
		return false
	}
	managers := object.Owners(t.Live, nil)
	isOtherTool := func(manager string) bool { return manager != t.manager && object.IsInstallTool(manager) }
	return slices.Contains(managers, t.manager) && !t.listed && !slices.ContainsFunc(managers, isOtherTool)
}

// explainMoves words the adoptions that are moves. What they replace was as a rule only a release's default.
func explainMoves(a *Analysis) {
	for _, t := range a.Targets {
		if t.returns() {
			t.Overwrites = nil
		}
		if t.MovedFrom == "" {
			continue
		}
		// A chart that draws a password anew must not replace the one in use without consent.
		if chart := a.Release.Chart; !t.Ref.Is(object.Secret) || chart == nil || len(chart.Generated) == 0 {
			t.Overwrites = nil
		}
		if t.Action == Adopt {
			t.Reason = "moved from release " + t.MovedFrom
		}
	}
}
