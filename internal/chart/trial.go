package chart

import (
	"context"
	"errors"
	"fmt"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/staged-installer/installer/internal/sandbox"
	"github.com/staged-installer/installer/internal/source"
)

// A template cannot be interrupted. So a chart with new values runs once in a sandbox, and only then in this process.

// maxOutput bounds the text of all of a chart's templates.
const maxOutput = 64 << 20

var trialRun = sandbox.Work[trial, int, [4]string, map[string]any]{Name: "templates", MaxTime: 30 * time.Second}

func init() { trialRun.Serve(trial.run) }

// trial is all that one run of a chart's templates needs, but for their lookups.
type trial struct {
	Files       []source.File
	Values      map[string]any
	Release     common.ReleaseOptions
	Version     string
	APIVersions []string
}

// tryInSandbox returns an error only for a limit. The runs that follow report what else is wrong.
func (r *rendering) tryInSandbox(ctx context.Context) (looksUp bool, err error) {
	request := trial{Files: r.source.files, Values: r.values, Release: r.release, Version: r.cluster.Version, APIVersions: r.capabilities.APIVersions}
	lookups := newLookups(r.cluster.Lookup)
	size, err := trialRun.Do(ctx, request, func(key [4]string) (map[string]any, error) { return lookups.lookup(key[0], key[1], key[2], key[3]) })
	if size > maxOutput {
		err = fmt.Errorf("%w: it gives more than %d MiB of text", sandbox.ErrLimit, maxOutput>>20)
	}
	if errors.Is(err, sandbox.ErrLimit) || errors.Is(err, sandbox.ErrBusy) {
		return false, Unfinished{fmt.Errorf("rendering chart %s: %w; look for a loop or a recursion in its templates, and for the values that it goes by",
			r.source.Metadata.Name, err)}
	}
	return len(lookups.found) > 0, err
}

// Unfinished is the error of templates that were stopped. It quotes no value.
type Unfinished struct{ error }

func (u Unfinished) Unwrap() error { return u.error }

// run returns the size of what the templates give.
func (t trial) run(ask func([4]string) map[string]any) (size int) {
	for _, file := range t.Files {
		sandbox.Allow(4 * len(file.Content))
	}
	chart, err := Load(t.Files)
	if err != nil || chartutil.ProcessDependencies(chart, t.Values) != nil {
		return 0
	}
	capabilities, err := Cluster{Version: t.Version}.capabilities(chart, nil)
	if err != nil {
		return 0
	}
	capabilities.APIVersions = t.APIVersions
	_, _ = checkSchema(chart, t.Values)
	top, err := commonutil.ToRenderValuesWithSchemaValidation(chart, t.Values, t.Release, capabilities, true)
	if err != nil {
		return 0
	}
	lookups := newLookups(func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		return ask([4]string{apiVersion, kind, namespace, name}), nil
	})
	texts, _ := engine.Engine{CustomTemplateFuncs: template.FuncMap{"lookup": lookups.lookup}}.RenderWithContext(context.Background(), chart, top)
	for _, text := range texts {
		size += len(text)
	}
	return size
}

// abandonAfter is how long templates get to notice the end of their context.
const abandonAfter = 2 * time.Second

// unlessStuck leaves a rendering behind that outlasts its context. That takes a loop which its run in the sandbox did not meet.
func unlessStuck(ctx context.Context, render func() (Rendered, error)) (Rendered, error) {
	var rendered Rendered
	done := make(chan error, 1)
	go func() {
		var err error
		rendered, err = render()
		done <- err
	}()
	select {
	case err := <-done:
		return rendered, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return rendered, err
	case <-time.After(abandonAfter):
		return Rendered{}, Unfinished{fmt.Errorf("rendering the chart: %w: %w", context.Cause(ctx), sandbox.ErrBusy)}
	}
}
