package preflight

import (
	"context"
	"errors"
	"fmt"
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
	Reader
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

// try has each write judged before the first is made. It also returns for which of them the server has answered.
func (r Reader) try(
	ctx context.Context, request Request, a *plan.Analysis, reviews []plan.Review,
) (findings check.Findings, answered map[object.Ref]bool, err error) {
	reviewer := newReviewer(r, a, request.Assumed)
	replies := make([]error, len(reviews))
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for n, review := range reviews {
		group.Go(func() error {
			if replies[n] = reviewer.dryRun(probe.Quietly(ctx), review); replies[n] != nil && ctx.Err() != nil {
				return fmt.Errorf("%s: %w", review.Ref, replies[n])
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	answered = map[object.Ref]bool{}
	for n, review := range reviews {
		if !review.Hook {
			answered[review.Ref] = review.Trial != nil && webhook.Unanswered(replies[n]) == ""
		}
	}
	findings, untried := reviewer.judge(ctx, reviews, replies)
	if request.Reviews {
		findings = append(findings, untried...)
	}
	return findings, answered, context.Cause(ctx)
}

func newReviewer(reader Reader, a *plan.Analysis, assumed []plan.Release) *reviewer {
	r := &reviewer{
		Reader: reader, analysis: a, assumed: assumed, shippedCRDs: map[schema.GroupKind]*object.Object{},
		custom: map[schema.GroupVersionKind]*check.Schema{}, published: map[schema.GroupVersion]*check.Published{},
	}
	for _, release := range append(slices.Clone(r.assumed), r.analysis.Release) {
		for _, crd := range release.CRDs() {
			r.shippedCRDs[object.DefinedKind(crd)] = crd
		}
	}
	return r
}

// judge returns what is wrong with the writes, and which of them no dry-run has judged.
func (r *reviewer) judge(ctx context.Context, reviews []plan.Review, replies []error) (findings, notChecked check.Findings) {
	untried := map[bool][]object.Ref{}
	for n, review := range reviews {
		switch reply := replies[n]; {
		case reply == nil:
		case errors.Is(reply, errUntried), cluster.LacksRight(reply), webhook.Unanswered(reply) != "":
			findings = append(findings, r.bySchema(ctx, review)...)
			// A CRD that is yet to be applied judges here as it will in the server.
			if forbidden := cluster.LacksRight(reply); forbidden || r.shippedCRDs[review.Ref.GroupKind()] == nil {
				untried[forbidden] = append(untried[forbidden], review.Ref)
			}
		case r.analysis.MayRelent(webhook.DeniedBy(reply), review.Target):
			findings = append(findings, check.TrialDenied(*review.Trial, reply))
		default:
			findings = append(findings, check.Refused(review, reply.Error())...)
		}
	}
	return findings, slices.Concat(check.Untried(untried[true], true), check.Untried(untried[false], false))
}

func (r *reviewer) dryRun(ctx context.Context, review plan.Review) error {
	// A dependency may be about to change the kind.
	if review.Trial == nil || (r.shippedCRDs[review.Ref.GroupKind()] != nil && !review.OwnKind) {
		return errUntried
	}
	step, err := r.send(ctx, review)
	byAdmission := webhook.DeniedBy(err) != "" || cluster.IsPolicyDenial(err) || apierrors.IsForbidden(err)
	switch {
	case err == nil, cluster.LacksRight(err), webhook.Unanswered(err) != "", review.Final && len(r.assumed) == 0 && cluster.IsAllocated(err):
		return err
	case apply.Passing(step, err), cluster.IsConversionFailure(err),
		byAdmission && (step.Trial.Moved || step.Trial.Relabelled || len(r.assumed) > 0):
		return errUntried
	}
	return err
}

// send makes a write's trial, unless the planner's own dry-run of it has been answered. It returns the step as it was tried.
func (r *reviewer) send(ctx context.Context, review plan.Review) (plan.Step, error) {
	step := *review.Trial
	if review.Reply.Accepted && review.Reply.Refusal == nil {
		return step, nil
	} else if review.Reply.Refusal != nil {
		return step, review.Reply.Refusal.Err
	}
	err := apply.SendTrial(ctx, r.Client, r.analysis.Manager, step)
	if apierrors.IsNotFound(err) && step.Trial.AsNew && len(r.assumed) > 0 && review.Ref.Namespace != "" {
		// Its namespace comes with a dependency.
		step.Trial = step.Trial.InDefaultNamespace()
		err = apply.SendTrial(ctx, r.Client, r.analysis.Manager, step)
	}
	return step, err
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
