package rollout

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// reviewer judges each write of a plan as the server would: by a dry-run where one can tell, and else by a schema.
type reviewer struct {
	*Installer
	analysis *plan.Analysis
	// assumed are the dependencies that will be applied first.
	assumed []plan.Release
	// shippedCRDs are those of the release and of its dependencies, by the kind that each defines.
	shippedCRDs map[schema.GroupKind]*object.Object

	custom    map[schema.GroupVersionKind]*check.Schema
	published map[schema.GroupVersion]*check.Published
}

// errUntried is the result of a dry-run that says nothing about the real write.
var errUntried = errors.New("not tried")

func (i *Installer) reviewWrites(ctx context.Context, preview *Preview) (findings check.Findings, err error) {
	r := &reviewer{
		Installer: i, analysis: preview.Analysis, assumed: preview.request.assumed, shippedCRDs: map[schema.GroupKind]*object.Object{},
		custom: map[schema.GroupVersionKind]*check.Schema{}, published: map[schema.GroupVersion]*check.Published{},
	}
	for _, release := range append(slices.Clone(r.assumed), r.analysis.Release) {
		for _, crd := range release.CRDs() {
			r.shippedCRDs[plan.DefinedKind(crd)] = crd
		}
	}
	reviews := r.analysis.Reviews()
	replies := make([]error, len(reviews))
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for n, review := range reviews {
		group.Go(func() error {
			replies[n] = r.dryRun(probe.Quietly(ctx), review)
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	untried := map[bool][]object.Ref{}
	for n, review := range reviews {
		switch reply := replies[n]; {
		case reply == nil:
		case errors.Is(reply, errUntried), cluster.LacksRight(reply):
			findings = append(findings, r.bySchema(ctx, review)...)
			// A CRD that is yet to be applied judges here as it will in the server.
			if forbidden := cluster.LacksRight(reply); forbidden || r.shippedCRDs[review.Ref.GroupKind()] == nil {
				untried[forbidden] = append(untried[forbidden], review.Ref)
			}
		case r.analysis.ChangesServerOf(webhook.DeniedBy(reply)):
			findings = append(findings, check.TrialDenied(*review.Trial, reply))
		default:
			findings = append(findings, check.Refused(review, reply.Error())...)
		}
	}
	return slices.Concat(findings, check.Untried(untried[true], true), check.Untried(untried[false], false)), context.Cause(ctx)
}

func (r *reviewer) dryRun(ctx context.Context, review plan.Review) error {
	// A dependency may be about to change the kind.
	if review.Trial == nil || (r.shippedCRDs[review.Ref.GroupKind()] != nil && !review.OwnKind) {
		return errUntried
	}
	step := *review.Trial
	err := apply.SendTrial(ctx, r.Client, r.analysis.Manager, step)
	if apierrors.IsNotFound(err) && step.Trial.AsNew && len(r.assumed) > 0 && review.Ref.Namespace != "" {
		// Its namespace comes with a dependency.
		step.Trial = step.Trial.InDefaultNamespace()
		err = apply.SendTrial(ctx, r.Client, r.analysis.Manager, step)
	}
	// An update that takes several requests is tried as a create here, so the planner's own dry-run knows more.
	if refusal := r.analysis.Snapshot.Replies[review.Ref].Refusal; err == nil && refusal != "" && !step.Trial.Rejudged {
		err = errors.New(refusal)
	}
	byAdmission := webhook.DeniedBy(err) != "" || cluster.IsPolicyDenial(err) || apierrors.IsForbidden(err)
	switch {
	case err == nil, cluster.LacksRight(err), review.Final && len(r.assumed) == 0 && cluster.IsAllocated(err):
		return err
	case apply.Passing(step, err), webhook.Unanswered(err) != "", cluster.IsConversionFailure(err),
		byAdmission && (step.Trial.Moved || len(r.assumed) > 0):
		return errUntried
	}
	return err
}

// bySchema finds nothing in an object whose schema cannot be had. The list of untried writes covers that.
func (r *reviewer) bySchema(ctx context.Context, review plan.Review) check.Findings {
	kind := review.Object.GroupVersionKind()
	if _, known := r.custom[kind]; !known && !review.Ref.IsBuiltIn() {
		r.custom[kind] = r.compileCRD(ctx, review)
	}
	if custom := r.custom[kind]; custom != nil {
		return custom.Judge(ctx, review)
	}
	if _, known := r.published[kind.GroupVersion()]; !known {
		r.published[kind.GroupVersion()] = r.compilePublished(ctx, kind.GroupVersion())
	}
	if published := r.published[kind.GroupVersion()]; published != nil {
		return published.Judge(review)
	}
	return nil
}

func (r *reviewer) compileCRD(ctx context.Context, review plan.Review) *check.Schema {
	crd := r.shippedCRDs[review.Ref.GroupKind()]
	if crd == nil && review.Served() {
		crd, _ = r.Client.Get(ctx, cluster.CRDs, object.NewRef(object.CRD, "", review.Resource.GroupResource().String()))
	}
	if crd == nil {
		return nil
	}
	version := plan.SchemaOf(crd, review.Object.GroupVersionKind().Version)
	if compiled, err := check.CompileSchema(version.OpenAPI, version.KeepsUnknown); err == nil && version.OpenAPI != nil {
		return compiled
	}
	return nil
}

func (r *reviewer) compilePublished(ctx context.Context, version schema.GroupVersion) *check.Published {
	if schemas, err := r.Client.Schemas(ctx, version); err == nil {
		if compiled, err := check.CompilePublished(schemas); err == nil {
			return compiled
		}
	}
	return nil
}
