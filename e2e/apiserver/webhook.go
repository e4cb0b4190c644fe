package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Webhook is an admission webhook server on loopback. It allows everything until it is told otherwise.
type Webhook struct {
	URL string
	// CA is the PEM certificate that belongs in a caBundle.
	CA []byte

	service types.NamespacedName
	server  *httptest.Server

	mu       sync.Mutex
	behave   behaviour
	requests []admissionv1.AdmissionRequest
}

type behaviour struct {
	judge      func(*admissionv1.AdmissionRequest) string
	patch      string
	hang, down bool
}

// Webhook starts a server that answers at its URL, and on every port of the Service with that namespace and name.
// The test creates the Service, if it wants one. Endpoints make no difference to whether the server answers.
func (e *Env) Webhook(namespace, service string) *Webhook {
	e.Helper()
	certificate, err := selfSigned(service + "." + namespace + ".svc")
	e.Check(err)
	h := &Webhook{
		CA:      pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		service: types.NamespacedName{Namespace: namespace, Name: service},
	}
	h.Allow()
	h.server = httptest.NewUnstartedServer(http.HandlerFunc(h.review))
	h.server.TLS, h.server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, quiet
	h.server.StartTLS()
	h.URL = h.server.URL
	e.server.network.backends.Store(h.service, h.server.Listener.Addr().String())
	e.Cleanup(func() {
		e.server.network.backends.Delete(h.service)
		h.Down()
		h.server.Close()
	})
	return h
}

// ByURL returns a clientConfig that calls the server directly.
func (h *Webhook) ByURL() registrationv1.WebhookClientConfig {
	return registrationv1.WebhookClientConfig{URL: new(h.URL), CABundle: h.CA}
}

// ByService returns a clientConfig that calls the server through its Service, on port 443.
func (h *Webhook) ByService() registrationv1.WebhookClientConfig {
	service := &registrationv1.ServiceReference{Namespace: h.service.Namespace, Name: h.service.Name}
	return registrationv1.WebhookClientConfig{Service: service, CABundle: h.CA}
}

// Allow admits every request.
func (h *Webhook) Allow() { h.Deny("") }

// Deny refuses every request with the message.
func (h *Webhook) Deny(message string) {
	h.Judge(func(*admissionv1.AdmissionRequest) string { return message })
}

// Judge refuses each request for which judge returns a message.
func (h *Webhook) Judge(judge func(*admissionv1.AdmissionRequest) (denial string)) {
	h.set(behaviour{judge: judge})
}

// Mutate allows every request, with a JSON patch.
func (h *Webhook) Mutate(patch string) {
	h.set(behaviour{judge: func(*admissionv1.AdmissionRequest) string { return "" }, patch: patch})
}

// Hang takes requests and never answers them.
func (h *Webhook) Hang() { h.set(behaviour{hang: true}) }

// Down cuts open connections and drops each new call. The port stays bound, so that no other test gets it.
func (h *Webhook) Down() {
	h.set(behaviour{down: true})
	h.server.CloseClientConnections()
}

// Requests returns what the server has been asked while it was not down.
func (h *Webhook) Requests() []admissionv1.AdmissionRequest {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

func (h *Webhook) set(behave behaviour) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.behave = behave
}

func (h *Webhook) receive(request *admissionv1.AdmissionRequest) behaviour {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.behave.down {
		h.requests = append(h.requests, *request)
	}
	return h.behave
}

func (h *Webhook) review(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if json.NewDecoder(r.Body).Decode(&review) != nil || review.Request == nil {
		http.Error(w, "not an AdmissionReview", http.StatusBadRequest)
		return
	}
	behave := h.receive(review.Request)
	if behave.hang {
		<-r.Context().Done()
	}
	if behave.hang || behave.down {
		panic(http.ErrAbortHandler)
	}
	denial := behave.judge(review.Request)
	response := &admissionv1.AdmissionResponse{
		UID: review.Request.UID, Allowed: denial == "", Result: &metav1.Status{Message: denial},
	}
	if behave.patch != "" {
		response.Patch, response.PatchType = []byte(behave.patch), new(admissionv1.PatchTypeJSONPatch)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response})
}

func selfSigned(host string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		DNSNames: []string{host}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
