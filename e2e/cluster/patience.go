//go:build linux

package cluster

import (
	"os"
	"strconv"
	"time"
)

// Patience stretches a time limit by the factor in E2E_SLOWER, which is for an emulated machine.
func Patience(limit time.Duration) time.Duration {
	factor, _ := strconv.Atoi(os.Getenv("E2E_SLOWER"))
	return limit * time.Duration(max(factor, 1))
}
