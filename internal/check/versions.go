package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// versions refuses a repair from another version than the one that runs. The release's own revisions always pass.
func versions(a *planner.Analysis) Findings {
	if a.Digest == a.History.Installed || a.Digest == a.History.Attempted {
		return nil
	}
	labelled := slices.DeleteFunc(slices.Clone(a.Targets), func(t *order.Target) bool {
		return t.Live == nil || object.VersionOf(t.Live) == "" || object.VersionOf(t.Object) == ""
	})
	// An upgrade that has stopped half way leaves a mix, and then it is the servers that must get their own config.
	servers := slices.DeleteFunc(slices.Clone(labelled), func(t *order.Target) bool {
		return !a.Serves(t.Ref)
	})
	if len(servers) > 0 {
		labelled = servers
	}
	for _, t := range labelled {
		if live, shipped := object.VersionOf(t.Live), object.VersionOf(t.Object); strings.TrimPrefix(live, "v") != strings.TrimPrefix(shipped, "v") {
			return Findings{{VersionMismatch, Error, t.Ref.String(), fmt.Sprintf("the cluster runs %s, and the source is %s", live, shipped),
				"give the source of " + live + " with -f; to change the version, use installer apply"}}
		}
	}
	return nil
}
