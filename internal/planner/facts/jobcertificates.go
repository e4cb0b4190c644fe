package facts

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Some releases have one Job that makes their server's Secret, and one that writes its CA. Nothing says
// which Jobs those are, so this goes by what their accounts may write.

// caReader is a webhook, a CRD or an APIService that may get its CA from a Job.
type caReader struct {
	name string
	// resources are what the Job must be able to write.
	resources []string
	// caBundle is the live one.
	caBundle string
	// secrets are those that its server mounts.
	secrets []object.Ref
	// inDoubt means that it does not answer, or that the last pass may have ended between the two Jobs.
	inDoubt bool
}

// caReadersOf returns those whose CA the Job may write.
func (f *Facts) caReadersOf(job *object.Object) (readers []caReader) {
	add := func(reader caReader, id webhook.ID, service object.Ref) {
		reader.secrets = f.mountedSecrets(f.Server(service))
		reader.inDoubt = f.History.Unsettled || f.Snapshot.LacksEndpoints(service) || f.Snapshot.Answers[id].Proof == webhook.Down
		// A server that mounts no Secret makes its own certificate, and writes its own CA.
		if len(reader.secrets) > 0 && !f.asksForInjection(id.Configuration) && f.AccountMayWrite(job, reader.resources...) {
			readers = append(readers, reader)
		}
	}
	for _, hook := range f.Webhooks.Remaining {
		shipped, _ := webhook.Find(f.Shipped(hook.Configuration), hook.Name)
		if service, calls := hook.Service(); calls && !webhook.ValidCA(shipped.CABundle()) {
			add(caReader{name: "webhook " + hook.Name, resources: configurationResources, caBundle: hook.CABundle()}, hook.ID, service)
		}
	}
	for _, t := range f.Targets {
		if service, _, calls := webhook.CalledService(t.Final); calls && needsCA(t) {
			reader := caReader{name: t.Ref.String(), resources: []string{t.Resource.Resource}}
			if t.Live != nil {
				reader.caBundle = object.String(t.Live.Object, webhook.CAPath(t.Ref)...)
			}
			add(reader, webhook.ID{Configuration: t.Ref}, service)
		}
	}
	return readers
}

// needsCA is false for a CRD or an APIService that has its CA from the release, or does without.
func needsCA(t *Target) bool {
	skips := func(o *object.Object) bool { return o != nil && object.Bool(o.Object, "spec", "insecureSkipTLSVerify") }
	available := t.Live != nil && !t.Ref.Is(object.CRD) && health.Of(t.Live).Ready()
	return !webhook.ValidCA(object.String(t.Object.Object, webhook.CAPath(t.Ref)...)) && !skips(t.Live) && !skips(t.Object) && !available
}

func lacksCA(t *Target) bool {
	return needsCA(t) && (t.Live == nil || !webhook.ValidCA(object.String(t.Live.Object, webhook.CAPath(t.Ref)...)))
}

// asksForInjection reports whether an annotation names a custom resource of the release, as for cert-manager's injector.
func (f *Facts) asksForInjection(ref object.Ref) bool {
	shipped := f.Shipped(ref)
	return shipped != nil && slices.ContainsFunc(f.Targets, func(t *Target) bool {
		return !t.Ref.IsBuiltIn() && object.HasValue(object.Map(shipped.Object, "metadata", "annotations"), t.Ref.Namespace+"/"+t.Ref.Name)
	})
}

func (f *Facts) mountedSecrets(server *Server) (secrets []object.Ref) {
	if server == nil {
		return nil
	}
	for _, workload := range server.Workloads {
		secrets = append(secrets, object.Mounts(f.Target(workload).Object)...)
	}
	return slices.DeleteFunc(secrets, func(mount object.Ref) bool { return !mount.Is(object.Secret) })
}

// MissingCA names something that the API server cannot call for lack of the right CA, if the Job may write that.
func (f *Facts) MissingCA(job *object.Object) string {
	for _, reader := range f.caReadersOf(job) {
		if !webhook.ValidCA(reader.caBundle) {
			return reader.name + " has no CA"
		} else if reader.inDoubt && reader.trustsNoneOf(f.Snapshot.Live) {
			return reader.name + " has the CA of another certificate"
		}
	}
	return ""
}

// ComingCA names something whose CA is outdated once a missing Secret is made, if the Job may write that.
func (f *Facts) ComingCA(job *object.Object) string {
	for _, reader := range f.caReadersOf(job) {
		for _, secret := range f.secretsForJobs() {
			if slices.Contains(reader.secrets, secret) {
				return reader.name + " needs the CA of a new " + secret.String()
			}
		}
	}
	return ""
}

// MissingSecret names a Secret that a webhook's server lacks, if the Job may write that.
func (f *Facts) MissingSecret(job *object.Object) string {
	if secrets := f.secretsForJobs(); len(secrets) > 0 && f.AccountMayWrite(job, "secrets") {
		return secrets[0].String() + " is missing"
	}
	return ""
}

// secretsForJobs are the missing Secrets that are not hooks themselves, nor issued for a custom resource.
func (f *Facts) secretsForJobs() []object.Ref {
	return slices.DeleteFunc(f.MissingServerSecrets(), func(secret object.Ref) bool {
		if shipped := f.Shipped(secret); shipped != nil && len(object.Map(shipped.Object, "data")) > 0 {
			return true
		}
		return slices.ContainsFunc(f.Targets, func(t *Target) bool {
			return !t.Ref.IsBuiltIn() && t.Ref.Namespace == secret.Namespace && object.String(t.Object.Object, "spec", "secretName") == secret.Name
		})
	})
}

// trustsNoneOf reports whether the reader's Secrets hold certificates, and its CAs have signed none of them.
func (r caReader) trustsNoneOf(live map[object.Ref]*object.Object) bool {
	var mounted []*x509.Certificate
	for _, secret := range r.secrets {
		if live[secret] == nil {
			return false
		}
		mounted = append(mounted, webhook.CertificatesInSecret(live[secret])...)
	}
	return len(mounted) > 0 && !slices.ContainsFunc(certificatesIn(r.caBundle), func(ca *x509.Certificate) bool {
		return slices.ContainsFunc(mounted, func(c *x509.Certificate) bool {
			return ca.Equal(c) || ca.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
		})
	})
}

// LostCertificate says what a webhook's server lacks that an early Job may have made, or returns "".
func (f *Facts) LostCertificate(job *Target) string {
	if len(f.Snapshot.Forbidden) > 0 || job.IsLate() || (job.Live != nil && !health.JobEnded(job.Live)) {
		return ""
	}
	// What a revision adds was never the Job's work, unless the Job names it.
	isItsWork := func(ref object.Ref, existed bool) bool {
		return existed || f.History.Installed == "" || strings.Contains(fmt.Sprint(object.PodTemplate(job.Object)), ref.Name)
	}
	lostCA := slices.ContainsFunc(f.Webhooks.Remaining, func(hook webhook.Webhook) bool {
		return hook.LacksCA() && isItsWork(hook.Configuration, webhook.Has(f.History.Previous[hook.Configuration], hook.Name))
	}) || slices.ContainsFunc(f.Targets, func(t *Target) bool {
		_, _, calls := webhook.CalledService(t.Final)
		return calls && lacksCA(t) && isItsWork(t.Ref, t.Previous != nil && len(webhook.CalledServices(t.Previous)) > 0)
	})
	if why := f.MissingCA(job.Object); lostCA && why != "" {
		return why
	}
	if slices.ContainsFunc(f.MissingServerSecrets(), func(secret object.Ref) bool { return isItsWork(secret, f.wasMounted(secret)) }) {
		return f.MissingSecret(job.Object)
	}
	return ""
}

// wasMounted reports whether a workload of the last revision mounted a Secret.
func (f *Facts) wasMounted(secret object.Ref) bool {
	for ref, previous := range f.History.Previous {
		if ref.IsWorkload() && slices.Contains(object.Mounts(previous), secret) {
			return true
		}
	}
	return false
}

// certificatesIn takes PEM text in base64.
func certificatesIn(encoded string) []*x509.Certificate {
	text, _ := base64.StdEncoding.DecodeString(encoded)
	return webhook.Certificates(text)
}
