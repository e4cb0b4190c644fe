package outage

import (
	"bytes"
	"crypto/x509"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// injectorNames matches the usual names of programs that write caBundles.
var injectorNames = regexp.MustCompile(`ca-?injector|^service-ca$`)

// IsInjector reports whether a workload writes caBundles, by its name.
func IsInjector(workload *object.Object) bool { return injectorNames.MatchString(workload.GetName()) }

// AsksForInjection reports whether an object leaves its caBundles to an injector.
func AsksForInjection(o *object.Object) bool {
	for key := range o.GetAnnotations() {
		if strings.Contains(key, "/inject-ca") {
			return true
		}
	}
	return false
}

// Issuers returns the injectors of a server's CA and the workloads that were installed with them, if a caller asks for injection.
func (g Graph) Issuers(service object.Ref) []*object.Object {
	asks := false
	for ref, o := range g.Objects {
		asks = asks || (ref.IsWebhookConfiguration() || ref.Is(object.CRD, object.APIService)) && AsksForInjection(o) && slices.Contains(webhook.CalledServices(o), service)
	}
	if !asks {
		return nil
	}
	injectors := g.workloads(IsInjector)
	return g.workloads(func(workload *object.Object) bool {
		return slices.ContainsFunc(injectors, func(injector *object.Object) bool { return IsInstalledWith(injector, workload) })
	})
}

// IsInstalledWith reports whether a workload is an injector, or is labelled as part of the same install.
func IsInstalledWith(injector, workload *object.Object) bool {
	const instance = "app.kubernetes.io/instance"
	name := injector.GetLabels()[instance]
	return injector.GetNamespace() == workload.GetNamespace() &&
		(injector.GetName() == workload.GetName() || (name != "" && name == workload.GetLabels()[instance]))
}

// issuerNeeds start the issuers, and let them write the certificate. They count only while the server lacks one.
func (g Graph) issuerNeeds(service object.Ref) (needs []Need) {
	lacksCA := slices.ContainsFunc(g.Webhooks, func(hook webhook.Webhook) bool { return hook.Calls(service) && hook.LacksCA() })
	pending := slices.ContainsFunc(g.Workloads(service), func(workload *object.Object) bool {
		return health.AnyPod(g.podsOf(workload), func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending })
	})
	if !lacksCA && !pending {
		return nil
	}
	for _, issuer := range g.Issuers(service) {
		for _, need := range g.podNeeds(issuer) {
			need.When, need.Met, need.Outstanding = max(need.When, AtSomeStarts), health.Of(issuer).Ready(), false
			needs = append(needs, need)
		}
		needs = slices.Concat(needs, g.accountNeeds(issuer, issuer.GetNamespace()), g.accountNeeds(issuer, service.Namespace))
	}
	return needs
}

// Mounted holds the certificates in the Secrets that a server's pods mount.
type Mounted map[object.Ref][]*x509.Certificate

// Certificate is how the certificate in a server's Secret stands to a caller's caBundle. It is zero if there is none.
type Certificate struct {
	Secret object.Ref
	// Trusted means that the caller accepts it, so a pod that starts with it would answer.
	Trusted bool
	// CA is a certificate from the Secret that vouches for it, if the caller has none that does.
	CA *x509.Certificate
	// Expired is set if it or its CA has run out.
	Expired *x509.Certificate
}

// Check finds the server's own certificate, and compares it with the caller's CAs.
func (m Mounted) Check(caller webhook.Caller, now time.Time) (found Certificate) {
	all := slices.Concat(slices.Collect(maps.Values(m))...)
	for _, secret := range object.SortedRefs(m) {
		for _, leaf := range m[secret] {
			if leaf.VerifyHostname(caller.Host()) != nil {
				continue
			}
			served := webhook.Served{Chain: append([]*x509.Certificate{leaf}, all...)}
			if _, err := caller.Verify(served, now); err == nil {
				return Certificate{Secret: secret, Trusted: true}
			}
			if found.CA == nil {
				found = Certificate{Secret: secret, CA: voucherOf(served, m[secret], caller, now), Expired: firstExpired(m[secret], now)}
			}
		}
	}
	return found
}

// voucherOf returns the self-signed certificate or else the CA that makes a chain good, or nil.
func voucherOf(served webhook.Served, candidates []*x509.Certificate, caller webhook.Caller, now time.Time) (voucher *x509.Certificate) {
	for _, candidate := range candidates {
		caller.CABundle = webhook.PEM(candidate)
		selfSigned := bytes.Equal(candidate.RawIssuer, candidate.RawSubject)
		if _, err := caller.Verify(served, now); err == nil && (selfSigned || (candidate.IsCA && voucher == nil)) {
			voucher = candidate
		}
	}
	return voucher
}

func firstExpired(certificates []*x509.Certificate, now time.Time) *x509.Certificate {
	if at := slices.IndexFunc(certificates, func(c *x509.Certificate) bool { return !c.NotAfter.After(now) }); at >= 0 {
		return certificates[at]
	}
	return nil
}
