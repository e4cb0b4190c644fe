package webhook

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
)

// Address is a port of a Service.
type Address struct {
	Service object.Ref
	Port    int32
}

// Host returns the name that the API server expects in the certificate.
func (a Address) Host() string { return a.Service.Name + "." + a.Service.Namespace + ".svc" }

// Caller is an admission or conversion webhook, as far as TLS goes. The latter has the ID of its CRD, with no name.
type Caller struct {
	ID
	Address
	CABundle []byte
}

// Caller is false for a webhook that calls a URL, or has no CA.
func (w Webhook) Caller() (Caller, bool) {
	service, inCluster := w.Service()
	return Caller{ID: w.ID, Address: Address{service, w.Port()}, CABundle: w.Spec.ClientConfig.CABundle}, inCluster && !w.LacksCA()
}

// ConversionCaller is false for any object but a CRD whose conversion webhook has a Service and a CA.
func ConversionCaller(o *object.Object) (Caller, bool) {
	caller := CallerIn(o)
	return caller, caller.Configuration.Is(object.CRD) && caller.Service.Name != "" && caller.CABundle != nil
}

// Served is what one ready pod answers a TLS handshake with.
type Served struct {
	Pod string
	UID types.UID
	// Chain is empty if it could not be fetched, and Failure then says why.
	Chain   []*x509.Certificate
	Failure string
}

// Verify checks a served chain as the API server does, and returns it up to the CA.
func (c Caller) Verify(served Served, now time.Time) ([]*x509.Certificate, error) {
	if len(served.Chain) == 0 {
		return nil, nil
	}
	options := x509.VerifyOptions{DNSName: c.Host(), CurrentTime: now, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(c.CABundle)
	for _, intermediate := range served.Chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	chains, err := served.Chain[0].Verify(options)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return nil, errors.New("x509: certificate signed by unknown authority") // The rest is about the verifier's guesses.
	} else if err != nil {
		return nil, err
	}
	return slices.MaxFunc(chains, func(a, b []*x509.Certificate) int { return firstToEnd(a).NotAfter.Compare(firstToEnd(b).NotAfter) }), nil
}

// Stale returns the pods whose certificate the caller refuses, and counts those that it accepts.
func (c Caller) Stale(replicas []Served, now time.Time) (stale []Served, good int) {
	for _, served := range replicas {
		if chain, err := c.Verify(served, now); err != nil {
			served.Failure = err.Error()
			stale = append(stale, served)
		} else if chain != nil {
			good++
		}
	}
	return stale, good
}

// FirstToExpire returns the certificate whose end will stop the calls, or nil. Without a served one it goes by the CAs.
func (c Caller) FirstToExpire(replicas []Served, now time.Time) *x509.Certificate {
	var relied []*x509.Certificate
	for _, served := range replicas {
		chain, _ := c.Verify(served, now)
		relied = append(relied, chain...)
	}
	if len(relied) > 0 {
		return firstToEnd(relied)
	}
	return LastToExpire(c.CABundle)
}

func byEnd(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }

func firstToEnd(certificates []*x509.Certificate) *x509.Certificate {
	return slices.MinFunc(certificates, byEnd)
}

// longestWarning bounds how long before its end a certificate counts as expiring.
const longestWarning = 30 * 24 * time.Hour

// Expiring reports whether a certificate, which may be nil, is in the last tenth of its life.
func Expiring(c *x509.Certificate, now time.Time) bool {
	return c != nil && now.Before(c.NotAfter) && c.NotAfter.Sub(now) < min(c.NotAfter.Sub(c.NotBefore)/10, longestWarning)
}

// StalePod is a ready pod whose certificate the callers refuse.
type StalePod struct {
	Served
	Service object.Ref
	Callers []ID
	// Alone means that another pod serves a good certificate, so that a restart is likely to bring that.
	Alone bool
}

// Ref names the pod.
func (s StalePod) Ref() object.Ref { return object.NewRef(object.Pod, s.Service.Namespace, s.Pod) }

// CallerIn returns the conversion of a CRD, or an APIService, whether or not that has a CA.
func CallerIn(o *object.Object) Caller {
	service, port, _ := CalledService(o)
	caller := Caller{ID: ID{Configuration: object.RefOf(o)}, Address: Address{service, port}}
	if encoded := object.String(o.Object, CAPath(caller.Configuration)...); ValidCA(encoded) {
		caller.CABundle, _ = base64.StdEncoding.DecodeString(encoded)
	}
	return caller
}

// NoneShakesHands reports whether there are pods, and no certificate could be fetched from any.
func NoneShakesHands(replicas []Served) bool {
	return len(replicas) > 0 && !slices.ContainsFunc(replicas, func(s Served) bool { return len(s.Chain) > 0 || s.Pod == "" })
}
