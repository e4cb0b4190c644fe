package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
)

// Unproven is the finding for an object that a run does not wait for, although nothing shows that it works.
func Unproven(ref object.Ref, why string) Finding {
	return Finding{NotChecked, Warning, ref.String(), "not known to work: " + why, "kubectl describe " + kubectlName(ref)}
}

// NoStatus is one finding for the custom resources of a kind to which no controller has given a status.
func NoStatus(refs []object.Ref) Finding {
	why := "no controller has given it a status"
	if len(refs) > 1 {
		why += fmt.Sprintf(", nor %d more of its kind", len(refs)-1)
	}
	finding := Unproven(refs[0], why)
	finding.Fix = "if its kind has a status, check that its controller runs; to wait for a field, name it under verify"
	return finding
}
