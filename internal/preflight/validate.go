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
	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// validator checks each write of a plan as the server would: by a dry-run where one can tell, and else by a schema.
type validator struct {
	Reader
	analysis *planner.Analysis
	// assumed are the dependencies that will be applied first.
	assumed []record.Release
	// shippedCRDs are those of the release and of its dependencies, by the kind that each defines.
	shippedCRDs map[schema.GroupKind]*object.Object

	custom    map[schema.GroupVersionKind]*crd.Validator
	published map[schema.GroupVersion]*check.Published
}

// errNoDryRun is the result of a dry-run that says nothing about the real write.
var errNoDryRun = errors.New("no dry-run can tell")

// validate has each write checked before the first is made. It also returns for which of them the server has answered.
func (r Reader) validate(
	ctx context.Context, request Request, a *planner.Analysis,
) (findings check.Findings, answered map[object.Ref]bool, err error) {
	v, writes := newValidator(r, a, request.Assumed), a.Writes()
	replies := make([]error, len(writes))
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for n, write := range writes {
		group.Go(func() error {
			replies[n] = v.dryRun(probe.Quietly(ctx), write)
			if replies[n] != nil && ctx.Err() != nil {
				return fmt.Errorf("%s: %w", write.Ref, replies[n])
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	answered = map[object.Ref]bool{}
	for n, write := range writes {
		if !write.Hook {
			answered[write.Ref] = write.DryRun != nil && webhook.Unanswered(replies[n]) == ""
		}
	}
	findings, noDryRun := v.findings(ctx, writes, replies)
	if request.Partial {
		findings = append(findings, noDryRun...)
	}
	return findings, answered, context.Cause(ctx)
}

func newValidator(reader Reader, a *planner.Analysis, assumed []record.Release) *validator {
	v := &validator{
		Reader: reader, analysis: a, assumed: assumed, shippedCRDs: map[schema.GroupKind]*object.Object{},
		custom: map[schema.GroupVersionKind]*crd.Validator{}, published: map[schema.GroupVersion]*check.Published{},
	}
	for _, release := range append(slices.Clone(v.assumed), v.analysis.Release) {
		for _, crd := range release.CRDs() {
			v.shippedCRDs[object.DefinedKind(crd)] = crd
		}
	}
	return v
}

// findings returns what is wrong with the writes, and which of them no dry-run has checked.
func (v *validator) findings(ctx context.Context, writes []planner.Write, replies []error) (findings, notChecked check.Findings) {
	noDryRun := map[bool][]object.Ref{}
	for n, write := range writes {
		switch reply := replies[n]; {
		case reply == nil:
		case errors.Is(reply, errNoDryRun), cluster.LacksRight(reply), webhook.Unanswered(reply) != "":
			findings = append(findings, v.bySchema(ctx, write)...)
			// A CRD that is yet to be applied is checked here as it will in the server.
			if forbidden := cluster.LacksRight(reply); forbidden || v.shippedCRDs[write.Ref.GroupKind()] == nil {
				noDryRun[forbidden] = append(noDryRun[forbidden], write.Ref)
			}
		case v.analysis.MayAcceptLater(webhook.DeniedBy(reply), write.Target):
			findings = append(findings, check.DryRunDenied(*write.DryRun, reply))
		default:
			findings = append(findings, check.Refused(write, reply.Error())...)
		}
	}
	return findings, slices.Concat(check.WithoutDryRun(noDryRun[true], true), check.WithoutDryRun(noDryRun[false], false))
}

func (v *validator) dryRun(ctx context.Context, write planner.Write) error {
	// A dependency may be about to change the kind.
	if write.DryRun == nil || (v.shippedCRDs[write.Ref.GroupKind()] != nil && !write.OwnKind) {
		return errNoDryRun
	}
	step, err := v.send(ctx, write)
	byAdmission := webhook.DeniedBy(err) != "" || cluster.IsPolicyDenial(err) || apierrors.IsForbidden(err)
	switch {
	case err == nil, cluster.LacksRight(err), webhook.Unanswered(err) != "", write.RefusalHolds && len(v.assumed) == 0 && cluster.IsAllocated(err):
		return err
	case apply.MayPassLater(step, err), cluster.IsConversionFailure(err),
		byAdmission && (step.DryRun.Moved || step.DryRun.Relabelled || len(v.assumed) > 0):
		return errNoDryRun
	}
	return err
}

// send makes a write's dry-run, unless an earlier one has been answered. It returns the step as it was tried.
func (v *validator) send(ctx context.Context, write planner.Write) (plan.Step, error) {
	step := *write.DryRun
	if write.Result.Accepted && write.Result.Refusal == nil {
		return step, nil
	} else if write.Result.Refusal != nil {
		return step, write.Result.Refusal.Err
	}
	err := apply.SendDryRun(ctx, v.Client, v.analysis.Manager, step)
	if apierrors.IsNotFound(err) && step.DryRun.AsNew && len(v.assumed) > 0 && write.Ref.Namespace != "" {
		// Its namespace comes with a dependency.
		step.DryRun = step.DryRun.InDefaultNamespace()
		err = apply.SendDryRun(ctx, v.Client, v.analysis.Manager, step)
	}
	return step, err
}

// bySchema finds nothing in an object whose schema cannot be had. The list of writes without a dry-run covers that.
func (v *validator) bySchema(ctx context.Context, write planner.Write) check.Findings {
	kind := write.Object.GroupVersionKind()
	if _, known := v.custom[kind]; !known && !write.Ref.IsBuiltIn() {
		v.custom[kind] = v.compileCRD(ctx, write)
	}
	if custom := v.custom[kind]; custom != nil {
		return check.AgainstCRD(ctx, custom, write)
	}
	if _, known := v.published[kind.GroupVersion()]; !known {
		v.published[kind.GroupVersion()] = v.compilePublished(ctx, kind.GroupVersion())
	}
	if published := v.published[kind.GroupVersion()]; published != nil {
		return published.Check(write)
	}
	return nil
}

func (v *validator) compileCRD(ctx context.Context, write planner.Write) *crd.Validator {
	definition := v.shippedCRDs[write.Ref.GroupKind()]
	if definition == nil && write.Served() {
		definition, _ = v.Client.Get(ctx, cluster.CRDs, object.NewRef(object.CRD, "", write.Resource.GroupResource().String()))
	}
	if definition == nil {
		return nil
	}
	version := crd.SchemaOf(definition, write.Object.GroupVersionKind().Version)
	if compiled, err := version.Compile(); err == nil && version.OpenAPI != nil {
		return compiled
	}
	return nil
}

func (v *validator) compilePublished(ctx context.Context, version schema.GroupVersion) *check.Published {
	if schemas, err := v.Client.Schemas(ctx, version); err == nil {
		if compiled, err := check.CompilePublished(schemas); err == nil {
			return compiled
		}
	}
	return nil
}
