package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// An object moves between the releases of one config by its label. The release that drops it and the one that
// ships it both set that to the same value, so they may run in either order, or side by side.

// Siblings holds what each of the config's other releases ships, by its name.
type Siblings map[string]map[object.Ref]*object.Object

// HeirOf returns another release that ships an object, or "".
func (s Siblings) HeirOf(ref object.Ref) string {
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

// withOrigin adds where a target's live object comes from. History.Previous has one that moves as its release shipped it.
func (in Input) withOrigin(t Target) Target {
	t.MovedFrom = in.movedFrom(t)
	t.NeedsAdoption = t.MovedFrom != "" || in.isOthersInstall(t)
	if digest := in.digestOfMovedJob(t); digest != "" {
		t.Entry = record.Entry{Ref: t.Ref, Digest: digest}
	}
	t.RanElsewhere = in.previousRelease(t) != "" && t.Entry.Digest == t.Digest
	return t
}

func (in Input) movedFrom(t Target) string {
	if t.Live == nil {
		return ""
	}
	release, owner := in.Release.Name, object.ReleaseOf(t.Live)
	writer := cmp.Or(writingRelease(t.Live, release), in.previousRelease(t))
	shipped, isSibling := in.Siblings[owner]
	switch {
	case owner == release && writer != release:
		return writer // That release has run first.
	case isSibling && shipped[t.Ref] == nil:
		return owner
	case t.Owner != "" && !t.Listed && in.wasGivenAndNeverTaken(t):
		return owner
	}
	return ""
}

// previousRelease returns the other release that a target's previous form is from, or "".
func (in Input) previousRelease(t Target) string {
	if t.Previous == nil || object.ReleaseOf(t.Previous) == in.Release.Name {
		return ""
	}
	return object.ReleaseOf(t.Previous)
}

// wasGivenAndNeverTaken reports whether this release has labelled an object for another, which never wrote it.
func (in Input) wasGivenAndNeverTaken(t Target) bool {
	labelled := object.Owners(t.Live, object.FieldPath{}.Field("metadata", "labels", object.ReleaseLabel))
	return slices.Contains(labelled, object.Manager(in.Release.Name)) && writingRelease(t.Live, t.Owner) != t.Owner
}

// digestOfMovedJob tells which content of a Job that moves here has run, so that only another content runs. It may be "".
func (in Input) digestOfMovedJob(t Target) string {
	from := in.previousRelease(t)
	_, isSibling := in.Siblings[from]
	if !t.Ref.Is(object.Job) || from == "" || (t.MovedFrom == "" && (t.Live != nil || !isSibling)) {
		return ""
	}
	ran := object.CopyMetadata(t.Previous)
	object.Set(ran.Object, in.Release.Name, "metadata", "labels", object.ReleaseLabel)
	digest := object.Digest(ran)
	if t.Live != nil && digest == t.Digest {
		return "" // A live Job of the same content shows by itself how it has ended.
	}
	return digest
}

// isOthersInstall is true only until the release has once applied the object.
func (in Input) isOthersInstall(t Target) bool {
	switch {
	case t.Live == nil:
		return false
	case object.ReleaseOf(t.Live) == in.Release.Name:
		return t.Entry.Digest == "" && fields.WasGivenBackToHelm(t.Live)
	}
	return t.Entry.Digest == "" || writtenByAnotherRelease(t.Live, object.Manager(in.Release.Name))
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

func writtenByAnotherRelease(live *object.Object, ours string) bool {
	return slices.ContainsFunc(object.Owners(live, nil), func(manager string) bool {
		return manager != ours && strings.HasPrefix(manager, object.ManagerPrefix)
	})
}

// Holds reports whether a listed object, which may be nil, is the release's to delete.
// One without a label is not, unless the release shared it and its owner has given it up.
func (f *Facts) Holds(live *object.Object) bool {
	if live == nil {
		return false
	}
	if owner := object.ReleaseOf(live); owner != "" {
		return owner == f.Release.Name
	}
	return f.isLeftByHelm(live) ||
		(f.History.Inventory[object.RefOf(live)].Digest != "" && writtenByAnotherRelease(live, f.Manager))
}

// isLeftByHelm reports whether a live object that no release has labelled is still the Helm release's.
func (f *Facts) isLeftByHelm(live *object.Object) bool {
	return f.History.Inventory[object.RefOf(live)].FromHelm && object.HelmReleaseOf(live) == f.Release.HelmName()
}
