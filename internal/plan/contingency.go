package plan

// Contingency is a write that only the run can decide on. Pods are named by their workload.
type Contingency struct {
	When Condition `json:"when"`
	Step
}

// Condition is what the run must find before it acts on a contingency. The text is shown to people.
type Condition string

// The conditions.
const (
	NoStateNamespace Condition = "the state namespace does not exist when the lock is taken"
	CallFails        Condition = "a write fails because one of its webhooks does not answer"
	CleanUpFails     Condition = "the run's clean-up fails on a webhook that calls it and that the plan does not list"
	StillExempt      Condition = "one of its webhooks is exempt once it has answered, or when the run ends"
	OldWebhookDenies Condition = "one of its webhooks denies a write while the old pods still answer"
	BackingOff       Condition = "a pod from before the config was written is backing off"
	MakesNoPods      Condition = "its controller or its ReplicaSets are backing off from making pods"
	StaysSilent      Condition = "its Ready pods still do not answer"
	NotLoaded        Condition = "the API server goes on with an older version of it"
	MissedMutation   Condition = "it was written while a mutating webhook was exempt"
	NotAccepted      Condition = "it was written under an exemption, and the re-check fails or never happens"
	NotProven        Condition = "the run fails before its changed webhooks have answered"
	ProofIsStale     Condition = "it or its pods are no longer those that were proven"
	HookFails        Condition = "a hook of its phase fails, and its delete policy asks for that"
	PodsStall        Condition = "pods do not get Ready, and may be waiting for this post hook"
	CameBack         Condition = "Kubernetes has made it again, empty, just after it was deleted"
	RepairOwnsFields Condition = "the repair's field manager owns a field of it when the run ends"
	CrashedOnValues  Condition = "its pods have crashed, and values were put back"
)
