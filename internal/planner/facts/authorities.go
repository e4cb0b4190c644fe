package facts

import (
	"bytes"
	"encoding/base64"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/webhook"
)

// Distrust is a caller whose caBundle does not vouch for its server, although the server's Secret holds the CA that would.
type Distrust struct {
	// ID has no name for a CRD or an APIService.
	webhook.ID
	Service, Secret object.Ref
	// Bundle is the caller's caBundle field with that CA added.
	Bundle string
}

// CertificateOf compares the certificate in a dead server's Secret with a caller's CAs.
func (f *Facts) CertificateOf(caller webhook.Caller) outage.Certificate {
	return ptr.Deref(f.Snapshot.Surroundings, Surroundings{}).Mounted[caller.Service].Check(caller, f.Snapshot.Time)
}

// Distrusts lists them for the release's dead servers.
func (f *Facts) Distrusts() (found []Distrust) {
	for _, caller := range f.callersThatVerify() {
		// A caller that accepts what a pod serves is down for another reason, or is about to get a new CA from its injector.
		_, accepted := caller.Stale(f.Snapshot.Served[caller.Address], f.Snapshot.Time)
		if certificate := f.CertificateOf(caller); certificate.CA != nil && accepted == 0 {
			encode := base64.StdEncoding.EncodeToString
			bundle := encode(bytes.TrimSpace(slices.Concat(bytes.TrimSpace(caller.CABundle), []byte("\n"), webhook.PEM(certificate.CA))))
			found = append(found, Distrust{ID: caller.ID, Service: caller.Service, Secret: certificate.Secret, Bundle: bundle})
		}
	}
	return found
}

// callersThatVerify is Callers with those that have no CA, and with APIServices.
func (f *Facts) callersThatVerify() (callers []webhook.Caller) {
	for _, hook := range f.Webhooks.Remaining {
		if caller, _ := hook.Caller(); hook.InService() && f.Webhooks.Owns(hook) {
			callers = append(callers, caller)
		}
	}
	for _, t := range f.Targets {
		if _, down := f.Snapshot.CallsInVain(t.Live); down && !object.Bool(t.Live.Object, "spec", "insecureSkipTLSVerify") {
			callers = append(callers, webhook.CallerIn(t.Live))
		}
	}
	return callers
}
