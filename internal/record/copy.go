package record

import (
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// Copy is the watchdog's copy of the ConfigMaps that a server's own webhooks guard.
type Copy struct {
	Service    object.Ref `json:"service"`
	ConfigMaps []Copied   `json:"configMaps"`
}

// Copied is one of them.
type Copied struct {
	Object *object.Object `json:"object"`
	// MissedAt is when it was first found to be gone, and zero while it exists.
	MissedAt time.Time `json:"missedAt,omitzero"`
}
