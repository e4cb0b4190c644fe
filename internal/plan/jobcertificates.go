package plan

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"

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
func caReadersOf(a *Analysis, job *object.Object) (readers []caReader) {
	add := func(reader caReader, id webhook.ID, service object.Ref) {
		reader.secrets = mountedSecrets(a, FindServer(a.Servers, service))
		reader.inDoubt = a.History.Unsettled || a.Snapshot.LacksEndpoints(service) || a.Snapshot.Answers[id].Proof == webhook.Down
		// A server that mounts no Secret makes its own certificate, and writes its own CA.
		if len(reader.secrets) > 0 && !asksForInjection(a, id.Configuration) && accountMayWrite(a, job, reader.resources...) {
			readers = append(readers, reader)
		}
	}
	for _, hook := range a.Remaining {
		shipped, _ := webhook.Find(a.shipped(hook.Configuration), hook.Name)
		if service, calls := hook.Service(); calls && !webhook.ValidCA(shipped.CABundle()) {
			add(caReader{name: "webhook " + hook.Name, resources: configurationResources, caBundle: hook.CABundle()}, hook.ID, service)
		}
	}
	for _, t := range a.Targets {
		if service, _, calls := webhook.CalledService(t.Final); calls && needsCA(t) {
			reader := caReader{name: t.Ref.String(), resources: []string{t.Resource.Resource}}
			if t.Live != nil {
				reader.caBundle = object.String(t.Live.Object, caPath(t.Ref)...)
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
	return !webhook.ValidCA(object.String(t.Object.Object, caPath(t.Ref)...)) && !skips(t.Live) && !skips(t.Object) && !available
}

func lacksCA(t *Target) bool {
	return needsCA(t) && (t.Live == nil || !webhook.ValidCA(object.String(t.Live.Object, caPath(t.Ref)...)))
}

// asksForInjection reports whether an annotation names a custom resource of the release, as for cert-manager's injector.
func asksForInjection(a *Analysis, ref object.Ref) bool {
	shipped := a.shipped(ref)
	return shipped != nil && slices.ContainsFunc(a.Targets, func(t *Target) bool {
		return !t.Ref.IsBuiltIn() && hasValue(object.Map(shipped.Object, "metadata", "annotations"), t.Ref.Namespace+"/"+t.Ref.Name)
	})
}

func mountedSecrets(a *Analysis, server *Server) (secrets []object.Ref) {
	if server == nil {
		return nil
	}
	for _, workload := range server.Workloads {
		secrets = append(secrets, object.Mounts(a.Target(workload).Object)...)
	}
	return slices.DeleteFunc(secrets, func(mount object.Ref) bool { return !mount.Is(object.Secret) })
}

// missingCA names something that the API server cannot call for lack of the right CA, if the Job may write that.
func missingCA(a *Analysis, job *object.Object) string {
	for _, reader := range caReadersOf(a, job) {
		if !webhook.ValidCA(reader.caBundle) {
			return reader.name + " has no CA"
		} else if reader.inDoubt && reader.trustsNoneOf(a.Snapshot.Live) {
			return reader.name + " has the CA of another certificate"
		}
	}
	return ""
}

// comingCA names something whose CA is outdated once a missing Secret is made, if the Job may write that.
func comingCA(a *Analysis, job *object.Object) string {
	for _, reader := range caReadersOf(a, job) {
		for _, secret := range secretsForJobs(a) {
			if slices.Contains(reader.secrets, secret) {
				return reader.name + " needs the CA of a new " + secret.String()
			}
		}
	}
	return ""
}

// missingSecret names a Secret that a webhook's server lacks, if the Job may write that.
func missingSecret(a *Analysis, job *object.Object) string {
	if secrets := secretsForJobs(a); len(secrets) > 0 && accountMayWrite(a, job, "secrets") {
		return secrets[0].String() + " is missing"
	}
	return ""
}

// secretsForJobs are the missing Secrets that are not hooks themselves, nor issued for a custom resource.
func secretsForJobs(a *Analysis) []object.Ref {
	return slices.DeleteFunc(missingServerSecrets(a), func(secret object.Ref) bool {
		if shipped := a.shipped(secret); shipped != nil && len(object.Map(shipped.Object, "data")) > 0 {
			return true
		}
		return slices.ContainsFunc(a.Targets, func(t *Target) bool {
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
		for _, value := range object.StringMap(live[secret].Object, "data") {
			mounted = append(mounted, certificatesIn(value)...)
		}
	}
	return len(mounted) > 0 && !slices.ContainsFunc(certificatesIn(r.caBundle), func(ca *x509.Certificate) bool {
		return slices.ContainsFunc(mounted, func(c *x509.Certificate) bool {
			return ca.Equal(c) || ca.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
		})
	})
}

func certificatesIn(encoded string) (certificates []*x509.Certificate) {
	text, _ := base64.StdEncoding.DecodeString(encoded)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}
