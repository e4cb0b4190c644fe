package rollout_test

import (
	"strings"
	"testing"
)

// gadgetsWithStatus has the subresource. Only with a place in the schema does the server keep what is written there.
func gadgetsWithStatus(place string) string {
	definition := strings.Replace(gadgetCRD(narrow("v1")), "served: true", "served: true, subresources: {status: {}}", 1)
	return strings.Replace(definition, "properties: {", "properties: {"+place, 1)
}

const statusProperty = "status: {type: object, x-kubernetes-preserve-unknown-fields: true}, "

func TestResourcesThatGetNoStatusAreNamedAsUnproven(t *testing.T) {
	e := beginWithoutControllers(t)
	e.wantFindings(e.mustApply(gadgetsWithStatus(statusProperty), gadgetNamed("a", "size: big"), gadgetNamed("b", "size: big")).Findings,
		"warning not-checked Gadget/NAME/a: not known to work: no controller has given it a status, nor 1 more")
}

func TestNoStatusIsAwaitedThatTheServerWouldDrop(t *testing.T) {
	e := beginWithoutControllers(t)
	e.wantFindings(e.mustApply(gadgetsWithStatus(""), gadgetNamed("a", "size: big")).Findings)
	dependant := e.release(e.Name+"-dependant", gadgetNamed("b", "size: big"))
	e.wantFindings(e.succeeds(e.installer.Apply(t.Context(), dependant)).Findings)
}
