package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
)

// NotAppliedByDaemon is the finding for a release whose wanted content a daemon cannot apply.
func NotAppliedByDaemon(namespace, release, why string) Finding {
	return Finding{ChangeNotApplied, Warning, object.NewRef(object.ConfigMap, namespace, "staged-installer."+release).String(),
		fmt.Sprintf("the daemon cannot apply what is wanted of release %s: %s", release, why), "correct the config, its source or its values"}
}

// LastRunFailed is the finding for a release that may still serve, but not what was last asked of it.
func LastRunFailed(stored object.Ref, release, why string) Finding {
	return Finding{ChangeNotApplied, Warning, stored.String(), fmt.Sprintf("the last run of release %s failed: %s", release, why),
		fmt.Sprintf("apply it again once the cause is cured, or run installer rollback %s", shellWord(release))}
}
