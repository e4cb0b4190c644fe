package object

import (
	"strings"
	"time"
)

// Untracked is the manager that the server gives to the fields of an object that has lost its managedFields.
const Untracked = "before-first-apply"

// Kubectl is what ToolOf calls each of kubectl's ways to install.
const Kubectl = "kubectl"

// installTools maps the field managers of other installers to their names. The match is exact:
// kubectl-edit and kubectl-patch are people's edits, and stay theirs.
var installTools = map[string]string{
	"kubectl-client-side-apply": Kubectl,
	"kubectl-last-applied":      Kubectl,
	"kubectl-create":            Kubectl,
	"kubectl":                   Kubectl,
	Untracked:                   Kubectl,
	"helm":                      "Helm",
	"helm.exe":                  "Helm",
	"helm-controller":           "Flux",
	"kustomize-controller":      "Flux",
	"argocd-controller":         "Argo CD",
	RepairManager:               "installer repair",
}

// ToolOf names the installer behind a field manager, or returns "". Terraform's provider has its version in its name.
func ToolOf(manager string) string {
	if strings.HasPrefix(manager, "terraform-provider-helm") {
		return "Terraform"
	}
	return installTools[manager]
}

// IsInstallTool reports whether a field manager is an installer's, or a release's of this one.
func IsInstallTool(manager string) bool {
	return ToolOf(manager) != "" || strings.HasPrefix(manager, ManagerPrefix)
}

// IsController reports whether a field manager is a program that neither installs nor acts for a person.
func IsController(manager string) bool {
	return !IsInstallTool(manager) && !IsPerson(manager) && manager != GateManager
}

// IsPerson reports whether a field manager is one of kubectl's ways to edit.
func IsPerson(manager string) bool {
	return strings.HasPrefix(manager, "kubectl") && !IsInstallTool(manager)
}

// Holders is Owners, except that each field of an object without managedFields is Untracked's.
func Holders(live *Object, path FieldPath) []string {
	if Value(live.Object, "metadata", "managedFields") == nil && path.In(live) != nil {
		return []string{Untracked}
	}
	return Owners(live, path)
}

// LastWrite returns when an object was last changed, apart from its status.
func LastWrite(live *Object) time.Time {
	last := live.GetCreationTimestamp().Time
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource != "status" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}
