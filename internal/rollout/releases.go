package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// ErrHeldBack marks the result of a release that was not tried, because one that it depends on failed.
var ErrHeldBack = errors.New("held back")

// InOrder runs a pass, such as Installer.Apply, over releases side by side, each after those that it depends on.
// A dependency that is not among the requests is taken as installed.
func InOrder(ctx context.Context, requests []Request, run func(context.Context, Request) *Result) []*Result {
	results, done := make([]*Result, len(requests)), make([]chan struct{}, len(requests))
	for n := range done {
		done[n] = make(chan struct{})
	}
	var running sync.WaitGroup
	for n, request := range withSiblings(requests) {
		running.Go(func() {
			defer close(done[n])
			for other, dependency := range requests {
				if !slices.Contains(request.Release.DependsOn, dependency.Release.Name) {
					continue
				}
				if <-done[other]; results[other].Err != nil {
					err := fmt.Errorf("%w, because %s failed", ErrHeldBack, dependency.Release.Name)
					results[n] = &Result{Release: request.Release.Name, Err: err}
					return
				}
			}
			results[n] = run(ctx, request)
		})
	}
	running.Wait()
	return results
}

// PreviewAll plans releases, which are in the order of their dependencies, as if those were installed.
func (i *Installer) PreviewAll(ctx context.Context, requests []Request) ([]*Preview, error) {
	previews := make([]*Preview, len(requests))
	for n, request := range withSiblings(requests) {
		request.assumed = dependenciesOf(request, requests)
		var err error
		if previews[n], err = i.Preview(ctx, request); err != nil {
			return nil, err
		}
	}
	return previews, nil
}

// dependenciesOf returns the releases that a request depends on, directly or not. Each request follows its dependencies.
func dependenciesOf(request Request, requests []Request) (releases []plan.Release) {
	names := request.Release.DependsOn
	for _, other := range slices.Backward(requests) {
		if slices.Contains(names, other.Release.Name) {
			releases, names = slices.Insert(releases, 0, other.Release), slices.Concat(names, other.Release.DependsOn)
		}
	}
	return releases
}

// assumeNamespaces adds the namespaces that dependencies ship or have objects in.
func assumeNamespaces(snapshot plan.Snapshot, dependencies []plan.Release) {
	for _, dependency := range dependencies {
		for ref := range dependency.Objects(snapshot.APIs) {
			name := ref.Namespace
			if ref.Is(object.Namespace) {
				name = ref.Name
			}
			if _, exists := snapshot.Namespaces[name]; !exists && name != "" {
				snapshot.Namespaces[name] = labels.Set{corev1.LabelMetadataName: name}
			}
		}
	}
}

// Collisions refuses releases that ship one object in two forms. Side by side, neither would see the other's.
func Collisions(requests []Request) error {
	if len(requests) < 2 {
		return nil
	}
	var documents []object.Document
	for _, request := range requests {
		unnamed := request.Release
		unnamed.Name = ""
		desired, _ := plan.Resolve(unnamed, plan.APIs{})
		for _, d := range desired {
			if !d.Ref.Is(object.Namespace) && !d.Hook {
				documents = append(documents, object.Document{Object: d.Object,
					Origin: d.Origin + " (release " + request.Release.Name + ")"})
			}
		}
	}
	if _, conflicts := object.Distinct(documents); len(conflicts) > 0 {
		return refuse("%v", object.JoinErrors(conflicts))
	}
	return nil
}

// Unlisted returns the names of installed releases that are not among the requests.
func (i *Installer) Unlisted(ctx context.Context, requests []Request) ([]string, error) {
	records, err := i.sharing().Records(ctx, requests[0])
	var names []string
	for _, record := range records {
		if !slices.ContainsFunc(requests, func(request Request) bool { return request.Release.Name == record.Name }) {
			names = append(names, record.Name)
		}
	}
	return names, err
}
