package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const registration = `
apiVersion: admissionregistration.k8s.io/v1
kind: %s
metadata: {name: %s}
webhooks:
- name: %[2]s
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 3
  objectSelector: {matchLabels: {%s}}
  clientConfig: {service: {name: webhook, namespace: %s, path: %s}}`

// registered returns the configurations that the program makes itself.
func (p *program) registered() []configuration {
	return slices.DeleteFunc(p.configurations(), func(c configuration) bool {
		return !slices.Contains(p.registers, strings.TrimSuffix(c.name, "."+p.group()))
	})
}

func (p *program) register(ctx context.Context) (err error) {
	p.registering.Lock()
	defer p.registering.Unlock()
	if time.Since(p.started) < p.registerAfter {
		return errors.New("it is too early to register")
	}
	for _, c := range p.registered() {
		kind, path, selector := "ValidatingWebhookConfiguration", "/validate", ""
		if c.resource == mutating {
			kind, path = "MutatingWebhookConfiguration", "/mutate"
		}
		if c.group == "" {
			selector = "app.kubernetes.io/part-of: " + p.release
		}
		if !p.unregisters || !p.stopping.Load() {
			err = errors.Join(err, p.apply(ctx, c.resource, fmt.Sprintf(registration, kind, c.name, selector, p.release, path)))
		}
	}
	return err
}

// unregister does as Kyverno does when it stops. Another pod that still runs registers again.
func (p *program) unregister(ctx context.Context) (err error) {
	p.registering.Lock()
	defer p.registering.Unlock()
	for _, c := range p.registered() {
		err = errors.Join(err, p.client.Resource(c.resource).Delete(ctx, c.name, metav1.DeleteOptions{}))
	}
	return err
}
