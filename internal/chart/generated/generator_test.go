package generated

import (
	"slices"
	"testing"
	"time"

	"github.com/Masterminds/sprig/v3"
)

func TestEveryFunctionThatSprigCallsUnrepeatableIsKnown(t *testing.T) {
	ours, hermetic := newGenerator(time.Now()).begin(), sprig.HermeticTxtFuncMap()
	// Helm takes the first three away, and the others only calculate.
	harmless := []string{"env", "expandenv", "getHostByName", "dateModify", "date_modify"}
	for name := range sprig.TxtFuncMap() {
		if hermetic[name] == nil && ours[name] == nil && !slices.Contains(harmless, name) {
			t.Errorf("%s is not replaced", name)
		}
	}
}
