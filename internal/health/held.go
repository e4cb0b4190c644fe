package health

import "github.com/staged-installer/installer/internal/object"

// HoldsRollout reports whether a workload has a setting that keeps its controller from replacing all old pods.
func HoldsRollout(workload *object.Object) bool { return rolloutOf(workload).heldBy != "" }
