package check

// Code names a kind of finding. docs/troubleshooting.md describes each.
type Code string

// The codes.
const (
	AdoptionChangesSettings Code = "adoption-changes-settings"
	AffinityBlocksRollout   Code = "affinity-blocks-rollout"
	APINotServed            Code = "api-not-served"
	CertificateExpiring     Code = "certificate-expiring"
	CertificateMismatch     Code = "certificate-mismatch"
	ChangeNotApplied        Code = "change-not-applied"
	ClaimNotResized         Code = "claim-not-resized"
	ClusterTooOld           Code = "cluster-too-old"
	ColdStartDeadlock       Code = "cold-start-deadlock"
	ConversionLeft          Code = "conversion-left"
	CRDDropsData            Code = "crd-drops-data"
	CRDInvalidatesObjects   Code = "crd-invalidates-objects"
	CRDScopeChanged         Code = "crd-scope-changed"
	DuplicateEntry          Code = "duplicate-entry"
	EmptyRelease            Code = "empty-release"
	FieldNotApplied         Code = "field-not-applied"
	FinalizerOrphaned       Code = "finalizer-orphaned"
	GateLeft                Code = "gate-left"
	GateStripped            Code = "gate-stripped"
	GeneratedValueUnclear   Code = "generated-value-unclear"
	HelmRecordUnread        Code = "helm-record-unread"
	HPAMissingRequests      Code = "hpa-missing-requests"
	HPANoMetrics            Code = "hpa-no-metrics"
	InvalidObject           Code = "invalid-object"
	KindNotServedYet        Code = "kind-not-served-yet"
	LeaseStale              Code = "lease-stale"
	LeftBehind              Code = "left-behind"
	ManagedByDaemon         Code = "managed-by-daemon"
	NamespaceChanged        Code = "namespace-changed"
	NamespaceMissing        Code = "namespace-missing"
	NotChecked              Code = "not-checked"
	NothingToRepair         Code = "nothing-to-repair"
	NotInstalled            Code = "not-installed"
	ObjectNearLimit         Code = "object-near-limit"
	ObjectTooLarge          Code = "object-too-large"
	OldWebhookDenies        Code = "old-webhook-denies"
	OwnedElsewhere          Code = "owned-elsewhere"
	PDBBlocksDrain          Code = "pdb-blocks-drain"
	PermissionDenied        Code = "permission-denied"
	PlanOutdated            Code = "plan-outdated"
	ReleaseNameChanged      Code = "release-name-changed"
	RolloutManual           Code = "rollout-manual"
	StateDamaged            Code = "state-damaged"
	StateRebuilt            Code = "state-rebuilt"
	StillManaged            Code = "still-managed"
	StoredVersionDropped    Code = "stored-version-dropped"
	Suspended               Code = "suspended"
	Terminating             Code = "terminating"
	TooFewNodes             Code = "too-few-nodes"
	UnsafePrune             Code = "unsafe-prune"
	UpgradeSkipsVersion     Code = "upgrade-skips-version"
	VersionMismatch         Code = "version-mismatch"
	WatchdogGuarded         Code = "watchdog-guarded"
	WebhookCycle            Code = "webhook-cycle"
	WebhookGone             Code = "webhook-gone"
	WebhookOrphaned         Code = "webhook-orphaned"
	WebhookSingleReplica    Code = "webhook-single-replica"
	WebhookUnreachable      Code = "webhook-unreachable"
	WebhookWithoutServer    Code = "webhook-without-server"
	WouldLoseData           Code = "would-lose-data"
)

// Codes lists every code.
var Codes = []Code{
	UpgradeSkipsVersion, ConversionLeft, NamespaceChanged, ReleaseNameChanged, WouldLoseData, GeneratedValueUnclear,
	AdoptionChangesSettings, AffinityBlocksRollout, APINotServed, ClaimNotResized, ClusterTooOld, CRDDropsData,
	CRDInvalidatesObjects, CRDScopeChanged, DuplicateEntry, FieldNotApplied, FinalizerOrphaned, GateLeft,
	HPAMissingRequests, HPANoMetrics, InvalidObject, KindNotServedYet, LeaseStale, ManagedByDaemon,
	NamespaceMissing, NotChecked, NothingToRepair, NotInstalled, ObjectNearLimit, ObjectTooLarge, OldWebhookDenies,
	OwnedElsewhere, PDBBlocksDrain, PermissionDenied, PlanOutdated, RolloutManual, StateDamaged, StateRebuilt, StillManaged,
	StoredVersionDropped, Suspended, Terminating, TooFewNodes, UnsafePrune, WebhookCycle, WebhookOrphaned,
	WebhookSingleReplica, WebhookUnreachable, CertificateExpiring, CertificateMismatch, GateStripped, VersionMismatch,
	ChangeNotApplied, WebhookGone, ColdStartDeadlock, WatchdogGuarded, WebhookWithoutServer, EmptyRelease, HelmRecordUnread, LeftBehind,
}
