package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// decideJob runs a Job at least once for each content, and not again after a recorded success.
func (p *Plan) decideJob(t *Target) {
	entry := p.History.Inventory[t.Ref]
	ended := t.Live == nil || object.Condition(t.Live, "Complete") != nil || object.Condition(t.Live, "Failed") != nil
	lost := ""
	if ended && t.Stage.Before(EndpointsUp) {
		lost = p.lostCertificate()
	}
	switch {
	case p.Options.Mode == Repair && lost == "":
		return
	case lost != "" && (entry.Digest != "" || t.Live != nil || p.Options.Mode == Repair):
		p.runJob(t, lost)
	case entry.Digest == t.Digest && !entry.Pending:
		if t.Live != nil && object.Value(t.Live.Object, JobTTL...) == nil && object.Value(t.Object.Object, JobTTL...) != nil {
			t.Action, t.Reason = Update, "its time to live is not yet set"
		}
		return
	case t.Live == nil && entry.Digest == "":
		p.runJob(t, "new")
	case entry.Digest != "" && entry.Digest != t.Digest, t.Live != nil && p.changes(t, "spec.template"):
		p.runJob(t, "changed in the release")
	case t.Live == nil:
		p.runJob(t, "no success is recorded")
	case object.Condition(t.Live, "Failed") != nil:
		p.runJob(t, "it failed")
	case t.Adopting:
		t.Action, t.Reason = Adopt, "installed by "+installerOf(t.Live)
	}
	t.AwaitJob = true
	// A TTL could delete the Job before its result is read, so it is set afterwards.
	object.Remove(t.Send.Object, JobTTL...)
}

// JobTTL is the path of a Job's time to live.
var JobTTL = []string{"spec", "ttlSecondsAfterFinished"}

func (p *Plan) runJob(t *Target, reason string) {
	t.Action, t.Reason = Recreate, reason
	if t.Live == nil {
		t.Action = Create
	}
}

// lostCertificate says what is missing that a Job may have made, or returns "".
func (p *Plan) lostCertificate() string {
	webhooks := p.RemainingWebhooks()
	if at := slices.IndexFunc(webhooks, webhook.Webhook.LacksCA); at >= 0 {
		return "webhook " + webhooks[at].Name + " has no CA"
	}
	for _, server := range p.Servers {
		for _, workload := range server.Workloads {
			for _, mount := range object.Mounts(workload.Object) {
				if mount.Is(object.Secret) && p.lacksData(mount) {
					return mount.String() + " is missing"
				}
			}
		}
	}
	return ""
}

func (p *Plan) lacksData(secret object.Ref) bool {
	hasData := func(o *object.Object) bool { return o != nil && len(object.Map(o.Object, "data")) > 0 }
	shipped := p.targets[secret]
	return !hasData(p.Snapshot.Live[secret]) && (shipped == nil || !hasData(shipped.Object))
}
