//go:build !unix

package main

import (
	"os"
	"syscall"
)

// endingSignals also stand for a console that closes, and for a shutdown.
var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// abortOnCrash has no means here: Go ends every crash with 2.
func abortOnCrash() {}
