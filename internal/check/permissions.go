package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/rbac"
)

// Denied returns the one finding for all rights that are lacking.
func Denied(lacking []rbac.Permission) Findings {
	var lines []string
	for _, right := range lacking {
		resource := path.Join(schema.GroupResource{Group: right.Group, Resource: right.Resource}.String(), right.Subresource)
		line := strings.TrimSpace(fmt.Sprintf("%s %s %s", right.Verb, resource, right.Name))
		if right.Namespace != "" {
			line += " in " + right.Namespace
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines)
	return Findings{{PermissionDenied, Error, "", "the installer may not:\n" +
		strings.Join(slices.Compact(lines), "\n"), "apply the roles that installer rbac prints"}}
}
