package plan

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// A post hook runs once every webhook has answered. One that gives a webhook its certificate could never run then.

// awaitedFrom says what a webhook lacks that a hook has the right to make, or returns "".
func awaitedFrom(a *Analysis, h *Hook) string {
	if !h.Runs() {
		return ""
	}
	return cmp.Or(missingCA(a, h.Object), missingSecret(a, h.Object))
}

// makesSecretFor finds an earlier hook that will make the Secret, if that is all that a webhook lacks.
func makesSecretFor(a *Analysis, h *Hook) func(*Hook) bool {
	return func(earlier *Hook) bool {
		return missingCA(a, h.Object) == "" && earlier.Runs() && missingSecret(a, earlier.Object) != ""
	}
}

// startEarly moves a hook beside the workloads, with the accounts and roles that precede it.
func startEarly(phase []*Hook, early *Hook, lacking string) {
	for _, h := range phase {
		if h == early || (!h.Runs() && object.HookWeight(h.Object) <= object.HookWeight(early.Object)) {
			h.Stage, h.Reason = Workloads, h.Phase+" hook; starts early, since "+lacking
		}
	}
}

// rerunForCertificate runs finished hooks again if a webhook has lost what only they can make.
func rerunForCertificate(a *Analysis) {
	lostSecret := ""
	for _, phase := range []struct {
		names []string
		stage StageName
	}{
		{[]string{object.OnInstall.Pre(), object.OnUpgrade.Pre()}, PreInstall},
		{[]string{object.OnInstall.Post(), object.OnUpgrade.Post()}, Workloads},
	} {
		hooks := a.hooksIn(phase.names[0], phase.stage)
		if len(hooks) == 0 {
			hooks = a.hooksIn(phase.names[1], phase.stage)
		}
		needed := ""
		for _, h := range hooks {
			lost := lostTo(a, h, lostSecret)
			h.Due, h.again, needed = lost != "", true, cmp.Or(needed, lost)
			h.Reason = h.Phase + " hook; runs again, since " + lost
		}
		for _, h := range hooks {
			if !h.Runs() && needed != "" {
				h.Due = h.Live == nil
				h.Reason = h.Phase + " hook; for the one that runs again"
			}
		}
		lostSecret, a.Hooks = needed, append(a.Hooks, hooks...)
	}
}

// lostTo says why a finished hook must run again, or returns "". A new Secret has a new CA too.
func lostTo(a *Analysis, h *Hook, lostSecret string) string {
	switch {
	case !h.Runs():
		return ""
	case h.Stage == PreInstall:
		return lostSecretOf(a, h)
	case lostSecret != "" && accountMayWrite(a, h.Object, configurationResources...):
		return lostSecret
	case lostSecret != "":
		return ""
	}
	return cmp.Or(missingCA(a, h.Object), lostSecretOf(a, h))
}

// lostSecretOf leaves a server alone that still runs, since a new certificate would take it down.
func lostSecretOf(a *Analysis, h *Hook) string {
	if slices.ContainsFunc(a.Servers, func(server Server) bool { return a.Snapshot.LacksEndpoints(server.Service) }) {
		return missingSecret(a, h.Object)
	}
	return ""
}

// missingCA names something that the API server cannot call for lack of a CA, if the Job may write that.
func missingCA(a *Analysis, job *object.Object) string {
	for _, hook := range a.Remaining {
		// A server that mounts no Secret makes its own certificate, and writes its own CA.
		if hook.LacksCA() && mountsSecret(a, a.serverOf(hook)) && accountMayWrite(a, job, configurationResources...) {
			return "webhook " + hook.Name + " has no CA"
		}
	}
	for _, t := range a.Targets {
		service, _, calls := webhook.CalledService(t.Final)
		if calls && lacksCA(t) && mountsSecret(a, FindServer(a.Servers, service)) && accountMayWrite(a, job, t.Resource.Resource) {
			return t.Ref.String() + " has no CA"
		}
	}
	return ""
}

func lacksCA(t *Target) bool {
	has := func(o *object.Object) bool {
		return o != nil && (webhook.ValidCA(object.String(o.Object, caPath(t.Ref)...)) || object.Bool(o.Object, "spec", "insecureSkipTLSVerify"))
	}
	return !has(t.Live) && !has(t.Object) && (t.Live == nil || t.Ref.Is(object.CRD) || !health.Of(t.Live).Ready())
}

// missingSecret names a Secret that a webhook's server lacks, if the Job may write that.
func missingSecret(a *Analysis, job *object.Object) string {
	if secrets := missingServerSecrets(a); len(secrets) > 0 && accountMayWrite(a, job, "secrets") {
		return secrets[0].String() + " is missing"
	}
	return ""
}

func mountsSecret(a *Analysis, server *Server) bool {
	return server != nil && slices.ContainsFunc(server.Workloads, func(workload object.Ref) bool {
		return slices.ContainsFunc(object.Mounts(a.Target(workload).Object), func(mount object.Ref) bool {
			return mount.Is(object.Secret)
		})
	})
}
