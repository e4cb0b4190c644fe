package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Proof is what a twin has shown of a webhook that fails open.
type Proof struct {
	// Of is the ProofSubject at that time. While that stays, no other twin is made.
	Of string `json:"of"`
	// Failure says why the twin could not tell, or is "".
	Failure string `json:"failure,omitempty"`
}

// Proofs holds a release's proofs by the name of each twin's configuration.
type Proofs map[string]Proof

// ProofSubject identifies what a proof is about: a webhook's address, its CA, and the pods that answer there.
func ProofSubject(hook webhook.Webhook, endpoints health.Endpoints) string {
	var subject []string
	for _, replica := range endpoints.Replicas("") {
		subject = append(subject, replica.Pod+" "+string(replica.UID)+" "+replica.Address)
	}
	slices.Sort(subject)
	return digestOf(append(slices.Compact(subject), hook.Spec.ClientConfig.String()))[:16]
}

// Improve adds to an answer that needs a twin what an earlier twin has shown, if that still holds.
func (p Proofs) Improve(answer webhook.Answer, hook webhook.Webhook, endpoints health.Endpoints) webhook.Answer {
	proof := p[hook.TwinID().Configuration.Name]
	switch {
	case !answer.NeedsTwin || proof.Of != ProofSubject(hook, endpoints):
		return answer
	case proof.Failure != "":
		return webhook.Answer{Proof: answer.Proof, Detail: "it fails open, and " + proof.Failure}
	}
	return webhook.Answer{Proof: webhook.Proven}
}

// twinSteps returns the twins that the run is known to need, and those that it needs only if something changes.
func twinSteps(a *Analysis) (needed, possible []Step) {
	for _, hook := range a.Remaining {
		if !a.Ownership.Owns(hook) || (hook.FailsClosed() && a.finalWebhook(hook).FailsClosed()) {
			continue
		}
		step := a.step(Twin, hook.TwinID().Configuration, "to prove "+hook.Name+", which fails open; it is deleted after the probe")
		step.Gate = &Gate{Webhook: hook}
		unproven := a.Snapshot.Answers[hook.ID].NeedsTwin && !a.History.Guessed
		if server := a.serverOf(hook); !hook.InService() || unproven || (server != nil && server.Changing) {
			needed = append(needed, step)
		} else {
			possible = append(possible, step)
		}
	}
	return needed, possible
}

// LeftTwins returns the twins that a killed run has left of the release's webhooks.
func (a *Analysis) LeftTwins() (twins []*object.Object) {
	for ref, live := range a.Snapshot.Live {
		if !ref.IsWebhookConfiguration() || webhook.TwinOf(live) == "" {
			continue
		}
		isItsTwin := func(hook webhook.Webhook) bool { return hook.TwinID().Configuration == ref }
		if webhook.TwinOf(live) == a.Release.Name || slices.ContainsFunc(a.Webhooks, isItsTwin) {
			twins = append(twins, live)
		}
	}
	slices.SortFunc(twins, func(x, y *object.Object) int { return object.RefOf(x).Compare(object.RefOf(y)) })
	return twins
}

func leftTwinSteps(a *Analysis) (steps []Step) {
	for _, twin := range a.LeftTwins() {
		steps = append(steps, a.deleteStep(twin, safety.Tidy, "an unfinished run left this twin"))
	}
	return steps
}
