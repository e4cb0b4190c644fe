package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/webhook"
)

// Prober probes all servers of a cluster again and again. It reads no pod and no workload, and each CRD only when that has changed.
type Prober struct {
	*rollout.Installer
	Request gather.Request

	// crds holds what the last round has read. Only one with a conversion has more than its metadata.
	crds map[types.UID]*object.Object
}

// Round is how all servers stood at one time.
type Round struct {
	Time      time.Time
	Admission webhook.Admission
	Servers   []ProbedServer
}

// ProbedServer is a Service that the API server calls, or a configuration that calls a URL.
type ProbedServer struct {
	Service object.Ref
	// UID is the Service's, or "".
	UID      types.UID
	Callers  []ProbedCaller
	Webhooks []webhook.Webhook
	// Trouble says why it has work for a repair, or is "".
	Trouble string
	// LeftAlone says why no watchdog may repair it, or is "".
	LeftAlone string
}

// ProbedCaller is a webhook, a conversion or an APIService.
type ProbedCaller struct {
	webhook.ID
	Answers bool
	// Took is zero if it was sent no probe.
	Took time.Duration
	// CertificateEnd is zero if no certificate is known.
	CertificateEnd time.Time
}

// Probe fails if it cannot read all that it needs, since a server would then seem to be gone.
func (p *Prober) Probe(ctx context.Context) (Round, error) {
	x, err := newExamination(ctx, p.Installer, p.Request)
	if err != nil {
		return Round{}, err
	}
	conversions, err := p.conversions(ctx)
	if err != nil {
		return Round{}, err
	}
	x.callers = append(x.list(ctx, object.MutatingWebhooks, object.ValidatingWebhooks, object.APIService), conversions...)
	called := x.calledServices()
	x.pages(ctx, cluster.Services, func(page []*object.Object) {
		x.objects = append(x.objects, slices.DeleteFunc(page, func(o *object.Object) bool { return !slices.Contains(called, object.RefOf(o)) })...)
	})
	if err := x.probe(ctx); err != nil {
		return Round{}, err
	} else if len(x.findings) > 0 {
		return Round{}, errors.New(x.findings[0].Message)
	}
	return Round{Time: x.snapshot.Time, Admission: webhook.Admission{APIs: x.snapshot.APIs, Namespaces: x.snapshot.Namespaces}, Servers: x.probedServers()}, nil
}

// conversions returns the CRDs that have one, without their schemas.
func (p *Prober) conversions(ctx context.Context) (converting []*object.Object, err error) {
	listed, err := p.Client.ListMetadata(ctx, cluster.CRDs, "", "")
	if err != nil {
		return nil, err
	}
	known := map[types.UID]*object.Object{}
	for _, metadata := range listed {
		crd := p.crds[metadata.GetUID()]
		if crd == nil || crd.GetGeneration() != metadata.GetGeneration() {
			if crd, err = p.Client.Get(ctx, cluster.CRDs, object.RefOf(metadata)); err != nil {
				return nil, err
			}
			crd = outlineOf(crd, metadata)
		}
		if known[metadata.GetUID()] = crd; len(webhook.CalledServices(crd)) > 0 {
			converting = append(converting, crd)
		}
	}
	p.crds = known
	return converting, nil
}

func outlineOf(crd, metadata *object.Object) *object.Object {
	if crd == nil || len(webhook.CalledServices(crd)) == 0 {
		return metadata
	}
	crd.Object["metadata"] = metadata.Object["metadata"]
	for _, version := range object.Maps(crd.Object, "spec", "versions") {
		delete(version, "schema")
	}
	return crd
}

func (x *examination) probedServers() (servers []ProbedServer) {
	troubles := check.NeedRepair(x.webhooks, nil, func(webhook.ID) bool { return true })
	byService := map[object.Ref]*ProbedServer{}
	add := func(caller webhook.Caller) *ProbedServer {
		service := cmp.Or(caller.Service, caller.Configuration)
		server := cmp.Or(byService[service], &ProbedServer{Service: service})
		probed := ProbedCaller{ID: caller.ID, Answers: true, Took: x.snapshot.Answers[caller.ID].Took}
		if at := slices.IndexFunc(troubles, func(trouble check.Outage) bool { return trouble.Service == service }); at >= 0 {
			server.Trouble = strings.Join(troubles[at].Names(), ", ") + map[bool]string{true: " is degraded", false: " cannot answer"}[troubles[at].Answers]
			probed.Answers = troubles[at].Answers || !slices.Contains(troubles[at].Callers, caller.ID)
		}
		if first := caller.FirstToExpire(x.snapshot.Served[caller.Address], x.snapshot.Time); first != nil {
			probed.CertificateEnd = first.NotAfter
		}
		server.Callers, server.LeftAlone = append(server.Callers, probed), cmp.Or(server.LeftAlone, x.whyLeftAlone(caller))
		if live := x.snapshot.Live[service]; live != nil {
			server.UID = live.GetUID()
		}
		byService[service] = server
		return server
	}
	for _, hook := range x.snapshot.Webhooks {
		if caller, _ := hook.Caller(); hook.InService() {
			server := add(caller)
			server.Webhooks = append(server.Webhooks, hook)
		}
	}
	for _, o := range x.callers {
		if _, _, calls := webhook.CalledService(o); calls {
			add(webhook.CallerIn(o))
		}
	}
	for _, service := range object.SortedRefs(byService) {
		servers = append(servers, *byService[service])
	}
	return servers
}

func (x *examination) whyLeftAlone(caller webhook.Caller) string {
	objects := []*object.Object{x.snapshot.Live[caller.Configuration]}
	if at := slices.IndexFunc(x.namespaces, func(o *object.Object) bool { return o.GetName() == caller.Service.Namespace }); at >= 0 {
		objects = append(objects, x.namespaces[at])
	}
	for _, o := range objects {
		switch {
		case o.GetAnnotations()[object.RepairAnnotation] == "disabled":
			return object.RefOf(o).String() + " has the annotation " + object.RepairAnnotation + ": disabled"
		case o.GetDeletionTimestamp() != nil:
			return object.RefOf(o).String() + " is being deleted"
		}
	}
	return ""
}
