package record

// Proof is what a twin has shown of a webhook that fails open.
type Proof struct {
	// Of is probe.Subject of the webhook at that time. While that stays, no other twin is made.
	Of string `json:"of"`
	// Failure says why the twin could not tell, or is "".
	Failure string `json:"failure,omitempty"`
}

// Proofs holds a release's proofs by the name of each twin's configuration.
type Proofs map[string]Proof
