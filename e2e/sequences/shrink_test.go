package sequences

import (
	"slices"
	"testing"
	"time"
)

// shrink leaves out steps for as long as the same kind of fault remains. Each setting, flag and disturbance is a step of
// its own, so that also simplifies the commands. The last step shows the fault, and stays.
//
// rapid's shrinker works on the bits behind the draws and needs thousands of tries, while here one takes seconds.
func shrink(t *testing.T, best outcome) outcome {
	deadline := time.Now().Add(*shrinkTime)
	tryWithout := func(from, to int) {
		if to >= len(best.steps) || time.Now().After(deadline) {
			return
		}
		if tried := play(t, slices.Concat(best.steps[:from], best.steps[to:])); tried.fault != nil && tried.fault.kind == best.fault.kind {
			best = tried
		}
	}
	// Commands go first, since each that is gone makes the later tries faster.
	for _, at := range slices.Backward(best.commands) {
		tryWithout(at, at+1)
	}
	for _, size := range []int{9, 3, 1, 1} {
		for to := len(best.steps) - 1; to >= size; to -= size {
			tryWithout(to-size, to)
		}
	}
	return best
}
