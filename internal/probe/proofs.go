package probe

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// Subject identifies what a proof is about: the whole webhook but for its gate, and the pods that answer it.
func Subject(hook webhook.Webhook, endpoints health.Endpoints) string {
	var subject []string
	for _, replica := range endpoints.Replicas("") {
		subject = append(subject, replica.Pod+" "+string(replica.UID)+" "+replica.Address)
	}
	slices.Sort(subject)
	hook = hook.Armed()
	return object.DigestOfAll(append(slices.Compact(subject), hook.Spec.String()))[:16]
}

// WithProof adds to an answer that needs a twin what an earlier twin has shown, if that still holds.
func WithProof(answer webhook.Answer, proofs record.Proofs, hook webhook.Webhook, endpoints health.Endpoints) webhook.Answer {
	proof := proofs[hook.TwinID().Configuration.Name]
	switch {
	case !answer.NeedsTwin || proof.Of != Subject(hook, endpoints):
		return answer
	case proof.Failure != "":
		return webhook.Answer{Proof: answer.Proof, Detail: "it fails open, and " + proof.Failure, Took: answer.Took}
	}
	return webhook.Answer{Proof: webhook.Proven, Took: answer.Took}
}
