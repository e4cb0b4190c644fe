package check

import (
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// LeftByUninstall names what a purge came too late for. Absence says that there is no such release.
func LeftByUninstall(absence string, left []object.Ref) Finding {
	var names, commands []string
	for _, ref := range left {
		names, commands = append(names, ref.String()), append(commands, "kubectl delete "+kubectlName(ref))
	}
	return Finding{NotInstalled, Warning, names[0],
		absence + ", so nothing was purged; an earlier uninstall left " + strings.Join(names, ", "),
		"apply the release again and then purge it, or delete these with all that they hold:\n" + strings.Join(commands, "\n")}
}
