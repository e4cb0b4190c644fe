package rollout_test

import (
	"strings"
	"testing"
)

func TestResourcesThatGetNoStatusAreNamedAsUnproven(t *testing.T) {
	e := beginWithoutControllers(t)
	withStatus := strings.Replace(gadgetCRD(narrow("v1")), "served: true", "served: true, subresources: {status: {}}", 1)
	e.wantFindings(e.mustApply(withStatus, gadgetNamed("a", "size: big"), gadgetNamed("b", "size: big")).Findings,
		"warning not-checked Gadget/NAME/a: not known to work: no controller has given it a status, nor 1 more")
}
