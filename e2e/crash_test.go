//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// TestCrashMatrix kills each kind of run after its Nth write, and runs the same command again.
func TestCrashMatrix(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.measure(t)
			points := seeded(t).Perm(s.writes)
			if !everyFault {
				points = points[:1]
			}
			for _, point := range points {
				t.Run(fmt.Sprint("write ", point+1), func(t *testing.T) {
					t.Parallel()
					s.endsTheSame(t, func(e *kit.Env, start command) { crashAndRepeat(e, start, point+1) })
				})
			}
		})
	}
}

func crashAndRepeat(e *kit.Env, start command, last int) {
	writes := 0
	killed := e.KillAfter(func(r *http.Request) bool {
		if writes++; writes == last {
			e.Log("killed after", r.Method, r.URL.Path)
		}
		return writes == last
	}, start)
	// A write that is retried makes one run longer than another.
	if !killed {
		e.Logf("the run ended after %d writes", writes)
	}
	start().Exits(0)
}
