// Command sample-webhook is the program of the sample release. Without arguments it serves the
// webhooks; make-cert and patch-ca are the Jobs of a release that makes its certificate that way.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

type program struct {
	switches
	client      dynamic.Interface
	started     time.Time
	certificate atomic.Pointer[tls.Certificate]
	hung        atomic.Bool
	stopping    atomic.Bool
	registering sync.Mutex
}

func main() {
	if err := run(); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func run() error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	config.UserAgent, config.QPS = "webhook", -1 // The user agent becomes the field manager.
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	p := &program{switches: readSwitches(), client: client, started: time.Now()}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	switch command := append(os.Args, "")[1]; command {
	case "":
		return p.serve(ctx)
	case "make-cert":
		return p.makeCertificate(ctx)
	case "patch-ca":
		return p.patchCA(ctx)
	default:
		return fmt.Errorf("unknown command %q", command)
	}
}

func (p *program) serve(ctx context.Context) error {
	if err := p.checkStart(ctx); err != nil {
		return err
	}
	p.hung.Store(p.hang == "always")
	failed := make(chan error, 2)
	if p.certDir == "" {
		go p.reconcileForEver(context.WithoutCancel(ctx))
	} else if err := p.readCertificate(); err != nil {
		return err
	}
	go func() {
		ready := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
		failed <- (&http.Server{Addr: ":8080", Handler: ready, ReadHeaderTimeout: time.Minute}).ListenAndServe()
	}()
	go func() {
		time.Sleep(p.listenAfter)
		server := &http.Server{Addr: ":8443", Handler: p.routes(), ReadHeaderTimeout: time.Minute, TLSConfig: &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.certificate.Load(), nil },
		}}
		failed <- server.ListenAndServeTLS("", "")
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		p.stopping.Store(true)
		if p.unregisters {
			return p.unregister(context.WithoutCancel(ctx))
		}
		time.Sleep(p.drain)
		return nil
	}
}

// checkStart is what closes the cycle: without valid settings there is no webhook.
func (p *program) checkStart(ctx context.Context) error {
	settings, err := p.client.Resource(configMaps).Namespace(p.release).Get(ctx, "settings", metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("cannot start without its settings: %w", err)
	}
	data, _, _ := unstructured.NestedStringMap(settings.Object, "data")
	switch {
	case data["crash"] != "":
		return errors.New("crashing, as the settings say: " + data["crash"])
	case p.needsColour != "" && data["colour"] != p.needsColour:
		return errors.New("this version needs the colour " + p.needsColour)
	case p.needsConfiguration:
		_, err = p.client.Resource(validating).Get(ctx, "config."+p.group(), metav1.GetOptions{})
	}
	return err
}
