package object

import (
	"slices"
)

// Labels and annotations that users and other programs rely on.
const (
	ReleaseLabel    = "staged-installer/release"
	StageAnnotation = "staged-installer/stage"
	PruneAnnotation = "staged-installer/prune"
	// RetryAnnotation is set and removed again, to wake those who watch an object.
	RetryAnnotation = "staged-installer/retry"
	// RepairAnnotation keeps the watchdog away if it is "disabled".
	RepairAnnotation = "staged-installer/repair"
	// LeftByAnnotation names the release whose uninstall left a Namespace.
	LeftByAnnotation = "staged-installer/left-by"
)

// Field managers that belong to no single release.
const (
	// ProbeManager marks the dry-run requests that a gated webhook is still called for.
	ProbeManager = "staged-installer-probe"
	// GateManager adds and removes gates.
	GateManager = "staged-installer-gate"
	// RepairManager writes to an install that another tool made.
	RepairManager = "staged-installer-repair"
	// RestartManager annotates a pod template to roll its pods.
	RestartManager = "staged-installer-restart"
	// ManagerPrefix starts the name of each release's field manager.
	ManagerPrefix = "staged-installer:"
)

// Manager returns the field manager of a release.
func Manager(release string) string { return ManagerPrefix + release }

// EditsManager returns the field manager that holds hand edits carried through a re-create.
func EditsManager(release string) string { return "staged-installer-edits:" + release }

// ReleaseOf returns the release that owns o, or "".
func ReleaseOf(o *Object) string { return String(o.Object, "metadata", "labels", ReleaseLabel) }

// VersionOf returns the version label of an object, or "".
func VersionOf(o *Object) string {
	return String(o.Object, "metadata", "labels", "app.kubernetes.io/version")
}

// Unique returns the first of each item, in their order.
func Unique[S ~[]T, T comparable](items S) S {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
