package record

import (
	"github.com/staged-installer/installer/internal/object"
)

// Journal holds what a later run needs to finish or undo the work of a killed one.
type Journal struct {
	Unchecked []Unchecked `json:"owed,omitempty"`
	Carried   []Edit      `json:"carried,omitempty"`
	// Unproven holds webhook configurations as they were before a change that has not been seen to work.
	Unproven []*object.Object `json:"unproven,omitempty"`
}

// Unchecked is a write that passed under an exemption, and that no webhook has checked.
type Unchecked struct {
	Ref object.Ref `json:"ref"`
	// Previous is nil if the object did not exist.
	Previous *object.Object `json:"previous,omitempty"`
}
