package crds

import (
	"strings"
	"testing"
)

func TestResourcesThatGetNoStatusAreNamedAsUnproven(t *testing.T) {
	e := begin(t)
	withStatus := strings.Replace(crd(narrow("v1")), "served: true", "served: true, subresources: {status: {}}", 1)
	e.wantFindings(e.apply(withStatus, gadget("a", "size: big"), gadget("b", "size: big")).Findings,
		"warning not-checked Gadget/NAME/a: not known to work: no controller has given it a status, nor 1 more")
}
