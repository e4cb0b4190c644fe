package decide

import (
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// forJob runs a Job at least once for each content, and not again after a recorded success.
// Lost says what a webhook's server lacks that the Job may have made, or is "".
func (t Target) forJob(lost string) Target {
	recorded := t.Entry.Digest
	switch {
	case lost != "" && (recorded != "" || t.Live != nil):
		return t.runJob(lost)
	case recorded == t.Digest && !t.Entry.Pending:
		if t.Live != nil && !object.HasTTL(t.Live) && object.HasTTL(t.Object) {
			return t.with(plan.Update, "its time to live is not yet set")
		}
		return t
	case t.Live == nil && recorded == "":
		return t.runJob("new")
	case recorded != "" && recorded != t.Digest, t.Live != nil && t.Write.ChangesField("spec.template"):
		return t.runJob("changed in the release")
	case t.Live == nil:
		return t.runJob("no success is recorded")
	case health.Of(t.Live).Failed:
		return t.runJob("it failed")
	case t.NeedsAdoption:
		return t.adopted().awaitJob()
	}
	return t.awaitJob()
}

func (t Target) runJob(reason string) Target {
	if t.Live == nil {
		return t.with(plan.Create, reason).awaitJob()
	}
	return t.with(plan.Recreate, reason).awaitJob()
}

// awaitJob holds back the Job's time to live, which could delete it before its result is read.
func (t Target) awaitJob() Target {
	t.AwaitJob = true
	return t.edited(func(w *fields.Write) {
		w.Send = w.Send.DeepCopy()
		object.Remove(w.Send.Object, object.JobTTL...)
	})
}
