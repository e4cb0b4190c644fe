package sandbox

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// slack is for the runtime's own memory, and for pages that it has freed.
const slack = 128 << 20

// dataAtStart is the size of the process's data before any work, or 0.
var dataAtStart = sync.OnceValue(func() uint64 {
	var ignored, pages uint64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &ignored, &ignored, &ignored, &ignored, &ignored, &pages)
	return pages * uint64(os.Getpagesize())
})

// limitHard makes the kernel refuse an allocation that is so large that the watch would see it too late.
func limitHard(bytes int64) {
	var limit unix.Rlimit
	if dataAtStart() > 0 && unix.Getrlimit(unix.RLIMIT_DATA, &limit) == nil {
		limit.Cur = min(limit.Max, dataAtStart()+uint64(bytes)+slack)
		_ = unix.Setrlimit(unix.RLIMIT_DATA, &limit) // The watch remains.
	}
}
