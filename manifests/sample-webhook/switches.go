package main

import (
	"cmp"
	"os"
	"strings"
	"time"
)

// switches give the program the shapes of other webhooks. Each is an environment variable.
type switches struct {
	// RELEASE is the namespace, and the stem of all other names.
	release string
	// COLOURS lists the values of the colour setting that this version knows.
	colours []string
	// NEEDS_COLOUR makes the program exit unless that colour is set.
	needsColour string
	// NEEDS_CONFIGURATION makes it exit unless its webhook configuration exists.
	needsConfiguration bool
	// SHIPPED_RULES leaves the rules to the manifest.
	shippedRules bool
	// CERT_DIR takes the certificate from files at start, and leaves the CA and all other objects to someone else.
	certDir string
	// LISTEN_AFTER is how long the pod is Ready before the webhook listens.
	listenAfter time.Duration
	// ALLOW_FOR is how long the webhook allows everything.
	allowFor time.Duration
	// HANG is "always", or "without-settings" to hang for good once the ConfigMap has been missing.
	hang string
	// DRAIN is how long the program keeps answering after SIGTERM.
	drain time.Duration
	// HANGS_UP makes it close each connection that it answers on after SIGTERM, so that no request is cut off at its exit.
	hangsUp bool
	// DEFINES_GADGETS makes it create a CRD of its own.
	definesGadgets bool
	// REGISTERS makes it create those of its webhook configurations that it lists.
	registers []string
	// REGISTER_AFTER is how long it runs before it does so.
	registerAfter time.Duration
	// UNREGISTERS makes it remove them as it stops.
	unregisters bool
}

func readSwitches() switches {
	duration := func(name string) time.Duration {
		value, _ := time.ParseDuration(os.Getenv(name))
		return value
	}
	return switches{
		release:            os.Getenv("RELEASE"),
		colours:            strings.Split(cmp.Or(os.Getenv("COLOURS"), "red,green,blue"), ","),
		needsColour:        os.Getenv("NEEDS_COLOUR"),
		needsConfiguration: os.Getenv("NEEDS_CONFIGURATION") != "",
		shippedRules:       os.Getenv("SHIPPED_RULES") != "",
		certDir:            os.Getenv("CERT_DIR"),
		listenAfter:        duration("LISTEN_AFTER"),
		allowFor:           duration("ALLOW_FOR"),
		hang:               os.Getenv("HANG"),
		drain:              duration("DRAIN"),
		hangsUp:            os.Getenv("HANGS_UP") != "",
		definesGadgets:     os.Getenv("DEFINES_GADGETS") != "",
		registers:          strings.Fields(os.Getenv("REGISTERS")),
		unregisters:        os.Getenv("UNREGISTERS") != "",
		registerAfter:      duration("REGISTER_AFTER"),
	}
}

func (s switches) group() string { return s.release + ".test" }
