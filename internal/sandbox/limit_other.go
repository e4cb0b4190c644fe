//go:build !linux

package sandbox

// limitHard leaves the limit to the watch.
func limitHard(int64) {}
