package apiserver

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pods stands in for the server behind one Service.
type pods struct {
	env     *Env
	service client.ObjectKey

	mu sync.Mutex
	// template is that with which the pods have started, and read their certificate.
	template    *corev1.PodTemplateSpec
	certificate tls.Certificate
	// own is served where no certificate is mounted.
	own tls.Certificate
	// proxied means that the API server's proxy finds the server.
	proxied bool
}

// RunServers stands in for the Deployments behind a namespace's Services. They allow every request, convert any object,
// and serve an empty API. Pods read the certificate of a mounted Secret only at start. Without one they act as an operator does:
// they make their own, and write its CA wherever their Service is called. After stop, those that run go on answering.
func (e *Env) RunServers(namespace string) (stop func()) {
	running := map[string]*pods{}
	var servers []*httptest.Server
	e.Cleanup(func() {
		for _, server := range servers {
			server.CloseClientConnections()
			server.Close()
		}
	})
	admission := e.Typed.AdmissionregistrationV1()
	apiServices := schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	watches := []startWatch{
		e.Typed.CoreV1().Services(namespace).Watch, e.Typed.AppsV1().Deployments(namespace).Watch,
		admission.ValidatingWebhookConfigurations().Watch, admission.MutatingWebhookConfigurations().Watch,
		dynamic.NewForConfigOrDie(e.Config).Resource(apiServices).Watch,
	}
	return e.onChange("servers", watches, func(ctx context.Context) error {
		var services corev1.ServiceList
		err := e.Client.List(ctx, &services, client.InNamespace(namespace))
		for _, service := range services.Items {
			if running[service.Name] == nil {
				running[service.Name] = &pods{env: e, service: client.ObjectKeyFromObject(&service)}
				servers = append(servers, running[service.Name].listen())
			}
			err = errors.Join(err, running[service.Name].operate(ctx), running[service.Name].openProxy(ctx, &service))
		}
		return err
	})
}

func (p *pods) listen() *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(answer))
	server.Config.ErrorLog = quiet
	// An open connection would outlive the pods whose certificate it has seen.
	server.Config.SetKeepAlivesEnabled(false)
	server.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		certificate, err := p.serving(hello.Context())
		return &tls.Config{Certificates: []tls.Certificate{certificate}}, err
	}}
	server.StartTLS()
	p.env.server.network.backends.Store(p.service, server.Listener.Addr().String())
	return server
}

var errNoPods = errors.New("the Service selects no Deployment")

// serving returns the certificate of the present pods.
func (p *pods) serving(ctx context.Context) (_ tls.Certificate, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var service corev1.Service
	var deployments appsv1.DeploymentList
	if err := errors.Join(client.IgnoreNotFound(p.env.Client.Get(ctx, p.service, &service)),
		p.env.Client.List(ctx, &deployments, client.InNamespace(p.service.Namespace))); err != nil {
		return tls.Certificate{}, err
	}
	at := slices.IndexFunc(deployments.Items, func(d appsv1.Deployment) bool {
		return len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(d.Spec.Template.Labels))
	})
	if at < 0 {
		p.template = nil
		return tls.Certificate{}, errNoPods
	}
	if template := &deployments.Items[at].Spec.Template; !reflect.DeepEqual(template, p.template) {
		if p.certificate, err = p.start(ctx, template); err == nil {
			p.template = template
		}
	}
	return p.certificate, err
}

func (p *pods) start(ctx context.Context, template *corev1.PodTemplateSpec) (_ tls.Certificate, err error) {
	for _, volume := range template.Spec.Volumes {
		if volume.Secret == nil {
			continue
		}
		var secret corev1.Secret
		key := client.ObjectKey{Namespace: p.service.Namespace, Name: volume.Secret.SecretName}
		if err := p.env.Client.Get(ctx, key, &secret); client.IgnoreNotFound(err) != nil {
			return tls.Certificate{}, err
		}
		for _, keys := range [][2]string{{"tls.crt", "tls.key"}, {"cert", "key"}} {
			if mounted, err := tls.X509KeyPair(secret.Data[keys[0]], secret.Data[keys[1]]); err == nil {
				return mounted, nil
			}
		}
	}
	if p.own.PrivateKey == nil {
		p.own, err = selfSigned(p.service.Name + "." + p.service.Namespace + ".svc")
	}
	return p.own, err
}

func (p *pods) operate(ctx context.Context) error {
	certificate, err := p.serving(ctx)
	if errors.Is(err, errNoPods) {
		return nil
	}
	p.mu.Lock()
	isOwn := certificate.PrivateKey == p.own.PrivateKey
	p.mu.Unlock()
	if err != nil || !isOwn {
		return err
	}
	return p.env.InjectCA(ctx, p.service, certificatePEM(certificate))
}

// openProxy makes what the API server's proxy for a Service insists on: Endpoints that name a Pod with that address.
// The Pod has no labels, so no workload counts it, and it has the Service's address, which is the one that network knows.
func (p *pods) openProxy(ctx context.Context, service *corev1.Service) error {
	if p.proxied || service.Spec.ClusterIP == corev1.ClusterIPNone {
		return nil
	}
	meta := metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "server", Image: "server"}}}}
	if err := p.env.Client.Create(ctx, pod); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	status := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"podIP": %q}}`, service.Spec.ClusterIP))
	if err := p.env.Client.Status().Patch(ctx, pod, status); err != nil {
		return err
	}
	var ports []any
	for _, port := range service.Spec.Ports {
		ports = append(ports, map[string]any{"name": port.Name, "port": port.Port})
	}
	target := map[string]any{"kind": "Pod", "namespace": pod.Namespace, "name": pod.Name}
	err := p.env.Client.Create(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Endpoints", "metadata": map[string]any{"namespace": pod.Namespace, "name": pod.Name},
		"subsets": []any{map[string]any{"ports": ports, "addresses": []any{map[string]any{"ip": service.Spec.ClusterIP, "targetRef": target}}}},
	}})
	p.proxied = err == nil
	return err
}

func certificatePEM(certificate tls.Certificate) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
}

// SelfSigned returns a certificate for a Service and its key, in PEM. It is its own CA.
func SelfSigned(service client.ObjectKey) (certificate, key []byte, err error) {
	pair, err := selfSigned(service.Name + "." + service.Namespace + ".svc")
	if err != nil {
		return nil, nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	return certificatePEM(pair), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}

// InjectCA gives a CA to each admission webhook and APIService that calls the Service and has none.
func (e *Env) InjectCA(ctx context.Context, service client.ObjectKey, ca []byte) error {
	for kind, apiVersion := range map[string]string{
		"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
		"MutatingWebhookConfiguration":   "admissionregistration.k8s.io/v1",
		"APIService":                     "apiregistration.k8s.io/v1",
	} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
		if err := e.Client.List(ctx, list); err != nil {
			return err
		}
		for _, caller := range list.Items {
			if fillCAs(caller.Object, service, ca) {
				if err := e.Client.Update(ctx, &caller, client.FieldOwner("ca-injector")); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func fillCAs(caller map[string]any, service client.ObjectKey, ca []byte) (changed bool) {
	clientConfigs := []any{caller["spec"]}
	webhooks, _ := caller["webhooks"].([]any)
	for _, hook := range webhooks {
		clientConfigs = append(clientConfigs, hook.(map[string]any)["clientConfig"])
	}
	for _, clientConfig := range clientConfigs {
		fields, _ := clientConfig.(map[string]any)
		called, _ := fields["service"].(map[string]any)
		if called["namespace"] == service.Namespace && called["name"] == service.Name && fields["caBundle"] == nil {
			fields["caBundle"], changed = ca, true
		}
	}
	return changed
}

// answer serves discovery, an AdmissionReview and a ConversionReview.
func answer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodGet {
		groupVersion, found := strings.CutPrefix(r.URL.Path, "/apis/")
		if !found {
			http.NotFound(w, r)
			return
		}
		kind := metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}
		_ = json.NewEncoder(w).Encode(metav1.APIResourceList{TypeMeta: kind, GroupVersion: groupVersion})
		return
	}
	var review struct {
		metav1.TypeMeta
		Request struct {
			UID, DesiredAPIVersion string
			Objects                []map[string]any
		}
	}
	if json.NewDecoder(r.Body).Decode(&review) != nil {
		http.Error(w, "not a review", http.StatusBadRequest)
		return
	}
	for _, converted := range review.Request.Objects {
		converted["apiVersion"] = review.Request.DesiredAPIVersion
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": review.APIVersion, "kind": review.Kind, "response": map[string]any{
		"uid": review.Request.UID, "allowed": true,
		"convertedObjects": review.Request.Objects, "result": metav1.Status{Status: metav1.StatusSuccess},
	}})
}
