package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// installTools maps the field managers of other installers to their names. The match is exact:
// kubectl-edit and kubectl-patch are people's edits, and stay theirs.
var installTools = map[string]string{
	"kubectl-client-side-apply": "kubectl",
	"kubectl-last-applied":      "kubectl",
	"kubectl-create":            "kubectl",
	"kubectl":                   "kubectl",
	"before-first-apply":        "kubectl",
	"helm":                      "Helm",
	"helm-controller":           "Flux",
	"kustomize-controller":      "Flux",
	"argocd-controller":         "Argo CD",
	object.RepairManager:        "installer repair",
}

// IsInstallTool reports whether adoption takes over a field manager. That of a release which gave
// the object up counts too.
func IsInstallTool(manager string) bool {
	return installTools[manager] != "" || strings.HasPrefix(manager, object.ManagerPrefix)
}

func isController(manager string) bool {
	return !IsInstallTool(manager) && !strings.HasPrefix(manager, "kubectl") && manager != object.GateManager
}

func installerOf(live *object.Object) string {
	for _, manager := range object.Owners(live, nil) {
		if tool := installTools[manager]; tool != "" {
			return tool
		}
	}
	return "another tool"
}

// needsAdoption is true only until the release has once applied the object.
func (p *Plan) needsAdoption(t *Target) bool {
	if t.Live == nil {
		return false
	}
	if object.ReleaseOf(t.Live) == p.Release.Name {
		return false
	}
	return p.History.Inventory[t.Ref].Digest == "" || p.writtenByAnotherRelease(t.Live)
}

func (p *Plan) writtenByAnotherRelease(live *object.Object) bool {
	return slices.ContainsFunc(object.Owners(live, nil), func(manager string) bool {
		return manager != p.Manager && strings.HasPrefix(manager, object.ManagerPrefix)
	})
}

// owners tells the release's fields from others' in one live object.
type owners struct {
	live     *object.Object
	manager  string
	adopting bool
}

func (p *Plan) ownersOf(t *Target) owners {
	return owners{live: t.Live, manager: p.Manager, adopting: t.Adopting}
}

func (o owners) isUs(manager string) bool {
	return manager == o.manager || (o.adopting && IsInstallTool(manager))
}

func (o owners) fields() map[string]any {
	if o.live == nil {
		return nil
	}
	return o.live.Object
}

func (o owners) all(path object.FieldPath) []string {
	if o.live == nil {
		return nil
	}
	return object.Owners(o.live, path)
}

func (o owners) ours(path object.FieldPath) bool { return slices.ContainsFunc(o.all(path), o.isUs) }

func (o owners) foreign(path object.FieldPath) []string {
	return slices.DeleteFunc(o.all(path), o.isUs)
}

// registryChanges finds containers whose image would come from another place than now.
func registryChanges(t *Target) []Setting {
	var changes []Setting
	for _, container := range object.Containers(t.Object) {
		for _, live := range object.Containers(t.Live) {
			from, to := repository(object.String(container, "image")), repository(object.String(live, "image"))
			if object.String(live, "name") != object.String(container, "name") || path.Dir(from) == path.Dir(to) {
				continue
			}
			// Shorten both to the prefix that a mirror replaces.
			for path.Base(from) == path.Base(to) && strings.Contains(from, "/") && strings.Contains(to, "/") {
				from, to = path.Dir(from), path.Dir(to)
			}
			changes = append(changes, Setting{Shipped: from, Live: to})
		}
	}
	return changes
}

func repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}
