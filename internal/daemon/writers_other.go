//go:build !linux

package daemon

// beingWritten cannot tell on this system, so only the time at rest counts.
func beingWritten([]string) string { return "" }
