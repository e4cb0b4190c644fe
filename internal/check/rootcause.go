package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// causeOf says why a caller gets no answer, and what a repair can do about that.
func causeOf(f *facts.Facts, graph outage.Graph, caller silentCaller, all []silentCaller) Cause {
	if caller.Service == (object.Ref{}) {
		return Cause{Text: "the API server cannot use the webhook's URL (" + caller.outage + ")",
			Fix: "bring back what answers there, or run kubectl edit " + kubectlName(caller.Configuration)}
	}
	removal := "if its release was removed on purpose, run " + removalCommands(f, caller.Service, all)
	if isGone(f, caller.Service) {
		return reachable(f, Cause{"the Service is gone", removal, Restore})
	}
	server, fault := serverOf(f, graph, caller), faultOf(f, caller)
	cause := server.Cause(fault)
	link, refused := graph.Refused(caller.Service, f.Snapshot.Blocks)
	switch {
	case len(server.Workloads) == 0 && fault == webhook.NoEndpoints:
		cause.Fix += "\n" + removal
	case fault == webhook.Certificate:
		cause = certificateCause(f, graph, server, caller)
	case fault == webhook.BadReply && caller.Configuration.Is(object.APIService):
		cause.Text, cause.Fix = "the pods of "+caller.Service.String()+" do not serve that API", "kubectl describe "+kubectlName(caller.Configuration)
	case server.isAtZero():
	case refused && (cause.Cure != None || fault == webhook.NoAgent):
		cause = refusalCause(link)
	default:
		cause = afterUpgrade(f, server, withHope(f, graph, server, cause))
	}
	return reachable(f, cause)
}

// reachable gives up on a cause that needs something to be missing, where nothing is.
func reachable(f *facts.Facts, cause Cause) Cause {
	if cause.Cure == Restore && !f.LacksAnything() {
		cause.Cure = None
	}
	return cause
}

func serverOf(f *facts.Facts, graph outage.Graph, caller silentCaller) Server {
	server := Server{
		Address: caller.Address, Live: f.Snapshot.Live[caller.Service], Endpoints: f.Snapshot.Endpoints[caller.Service],
		Workloads: graph.Workloads(caller.Service), Time: f.Snapshot.Time,
	}
	for _, workload := range server.Workloads {
		server.Pods = append(server.Pods, object.PodsOf(f.Snapshot.Pods, object.RefOf(workload))...)
		server.Refusal = cmp.Or(server.Refusal, graph.RefusalOf(workload))
	}
	return server
}

func faultOf(f *facts.Facts, caller silentCaller) webhook.Fault {
	switch {
	case f.Snapshot.LacksEndpoints(caller.Service):
		return webhook.NoEndpoints
	case caller.Configuration.Is(object.APIService):
		return webhook.FaultOf(fmt.Sprint(object.Maps(f.Snapshot.Live[caller.Configuration].Object, "status", "conditions")))
	}
	fault, _, _ := strings.Cut(caller.outage, ":")
	return webhook.Fault(fault)
}

func refusalCause(link outage.Link) Cause {
	text := fmt.Sprintf("webhook %s is down, and so refuses to %s", link.Webhook.Name, link.Need)
	if link.Need.For != link.Workload {
		text += fmt.Sprintf(", which is for %s", link.Need.For)
	}
	resource, _, _ := strings.Cut(link.Need.Pass.Resource, "/")
	opening := outage.Opening{Webhook: link.Webhook, Namespace: link.Need.Object.Namespace, Resources: []string{resource}}
	return Cause{text + "; " + link.Workload.String() + " waits for that", openingCommand(opening), Act}
}

// withHope finds a reason why pods that fail might start with nothing brought back: a dead webhook may refuse what they
// write, or their config is newer than their last try.
func withHope(f *facts.Facts, graph outage.Graph, server Server, cause Cause) Cause {
	hasRun := health.AnyPod(server.Pods, func(pod *corev1.Pod) bool { return health.PodRuns(pod) || health.PodCrashed(pod) })
	writeIsRefused := slices.ContainsFunc(graph.Needs(server.Service), func(need outage.Need) bool {
		return need.IsByAccount() && slices.ContainsFunc(f.Snapshot.Webhooks, func(hook webhook.Webhook) bool {
			return f.Snapshot.Blocks(hook) && need.MayBeSeenBy(hook)
		})
	})
	configIsNewer := slices.ContainsFunc(f.Targets, func(t *facts.Target) bool {
		return t.Ref.HasKeys() && t.Live != nil && t.Ref.Namespace == server.Service.Namespace &&
			health.AnyPod(server.Pods, func(pod *corev1.Pod) bool { return health.CrashedBefore(pod, object.LastWrite(t.Live)) })
	})
	if cause.Cure == Restore && hasRun && (writeIsRefused || configIsNewer) {
		cause.Cure = Act
	}
	return cause
}

// afterUpgrade puts the way back first. Where an upgrade is known to have failed, its pods gain nothing from a restart.
func afterUpgrade(f *facts.Facts, server Server, cause Cause) Cause {
	if len(server.Workloads) == 0 {
		return cause
	}
	workload := server.Workloads[0]
	if release := object.ReleaseOf(workload); slices.Contains(f.History.FailedUpgrades, release) && len(server.Pods) > 0 && cause.Cure != Wait {
		return Cause{"the last upgrade failed, and " + cause.Text, "installer rollback " + shellWord(release) + "\n" + cause.Fix, min(cause.Cure, Restore)}
	}
	if undo := undoCommand(workload); undo != "" && cause.Cure <= Restore && len(server.Pods) > 0 && workload.GetGeneration() > 1 {
		cause.Fix += "\nif an upgrade has caused it: " + undo
	}
	return cause
}

func undoCommand(workload *object.Object) string {
	if manager, managed := object.GitOpsManagerOf(workload); managed {
		return "revert that in the source of " + manager.String()
	}
	if release := object.HelmReleaseOf(workload); release != "" {
		return "helm rollback " + helmName(workload)
	}
	return ""
}

func helmName(o *object.Object) string {
	return shellWord(object.HelmReleaseOf(o)) + " -n " + shellWord(o.GetAnnotations()["meta.helm.sh/release-namespace"])
}

// certificateCause goes by the certificate in the server's Secret, which is the one that a restart would bring.
func certificateCause(f *facts.Facts, graph outage.Graph, server Server, silent silentCaller) Cause {
	certificate := f.CertificateOf(webhook.Caller{ID: silent.ID, Address: silent.Address, CABundle: silent.caBundle})
	injector := stoppedInjector(graph.Issuers(server.Service))
	switch {
	case certificate.CA != nil:
		cause := Cause{"the caBundle lacks the CA in " + certificate.Secret.String(), "put that CA there: kubectl edit " + kubectlName(silent.Configuration), Act}
		if injector.Text != "" {
			cause.Text, cause.Fix = cause.Text+", and "+injector.Text, injector.Fix
		}
		return cause
	case certificate.Expired != nil:
		text := fmt.Sprintf("the certificate in %s expired on %s", certificate.Secret, certificate.Expired.NotAfter.UTC().Format(time.DateOnly))
		return Cause{Text: text, Fix: cmp.Or(injector.Fix, renewalCommand(server, graph))}
	case !certificate.Trusted && injector.Text != "":
		return Cause{"the caBundle does not vouch for the pods, and " + injector.Text, injector.Fix, Restore}
	}
	cause := cmp.Or(staleCause(f, server.Service), server.Cause(webhook.Certificate))
	if certificate.Secret != (object.Ref{}) && !certificate.Trusted {
		// A new pod would serve the same.
		cause.Text, cause.Cure = "the caBundle does not vouch for the certificate in "+certificate.Secret.String()+", which has no CA beside it", Restore
	}
	return cause
}

// stoppedInjector is zero while one runs, and if there is none.
func stoppedInjector(issuers []*object.Object) (cause Cause) {
	for _, injector := range slices.DeleteFunc(issuers, func(o *object.Object) bool { return !outage.IsInjector(o) }) {
		ref := object.RefOf(injector)
		switch {
		case object.Int(injector.Object, 0, "status", "readyReplicas") > 0 && object.Int(injector.Object, 1, "spec", "replicas") > 0:
			return Cause{}
		case object.Int(injector.Object, 1, "spec", "replicas") == 0:
			cause = Cause{Text: ref.String() + ", which injects it, is scaled to 0", Fix: "kubectl scale --replicas=1 " + kubectlName(ref)}
		default:
			cause = Cause{Text: ref.String() + ", which injects it, has no Ready pod", Fix: "kubectl describe " + kubectlName(ref)}
		}
	}
	return cause
}

func renewalCommand(server Server, graph outage.Graph) string {
	live := cmp.Or(append(slices.Clone(server.Workloads), server.Live)...)
	manager, managed := object.GitOpsManagerOf(live)
	switch {
	case len(graph.Issuers(server.Service)) > 0:
		return "find out why its issuer has not renewed it: kubectl describe certificates -n " + shellWord(server.Service.Namespace)
	case object.ReleaseOf(live) != "":
		return "installer apply, with the source of release " + object.ReleaseOf(live) + ", renews one that a chart has generated"
	case managed:
		return "have " + manager.String() + " apply a new certificate, and then restart the pods"
	case object.HelmReleaseOf(live) != "":
		return "helm upgrade --reuse-values " + helmName(live) + " CHART makes a new one if the chart generates it; then restart the pods"
	}
	return "put a new certificate into the Secret, and its CA into the caBundle; then restart the pods"
}

// removalCommands returns the commands after which nothing calls a Service. A CRD, or a configuration with other webhooks, stays.
func removalCommands(f *facts.Facts, service object.Ref, callers []silentCaller) string {
	var commands []string
	for _, caller := range callers {
		ref := caller.Configuration
		shared := slices.ContainsFunc(f.Snapshot.Webhooks, func(hook webhook.Webhook) bool { return hook.Configuration == ref && !hook.Calls(service) })
		switch {
		case caller.Service != service:
		case ref.Is(object.CRD):
			commands = appendNew(commands, "kubectl edit "+kubectlName(ref))
		case shared:
			patch := fmt.Sprintf(`{"webhooks":[{"name":%q,"$patch":"delete"}]}`, caller.Name)
			commands = appendNew(commands, "kubectl patch "+kubectlName(ref)+" -p "+shellWord(patch))
		default:
			commands = appendNew(commands, "kubectl delete "+kubectlName(ref))
		}
	}
	return strings.Join(commands, "; ")
}
