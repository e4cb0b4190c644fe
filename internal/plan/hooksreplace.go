package plan

import "slices"

// preInstallStages has the pre hooks in one of two places. They come before a teardown where they can,
// since they may use the old revision, and so that their failure leaves it running.
func preInstallStages(a *Analysis) (beforeTeardown, afterCRDs Stage) {
	needsCRDsStage := func(h *Hook) bool {
		_, hasNamespace := a.Snapshot.Namespaces[h.Ref.Namespace]
		return h.Stage == PreInstall && (h.OwnKind || (h.Ref.Namespace != "" && !hasNamespace))
	}
	if a.Replaces && !slices.ContainsFunc(a.dueHooks(), needsCRDsStage) {
		return hookStage(a, PreInstall), Stage{}
	}
	return Stage{}, hookStage(a, PreInstall)
}
