package chart

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// templates is a chart that is ready to be run, as often as it takes to learn what it generates.
type templates struct {
	chart        *helmchart.Chart
	values       common.Values
	release      common.ReleaseOptions
	capabilities *common.Capabilities
	decode       Decode
	// withLoops is the chart with its loops marked too, once a run has asked for that.
	withLoops *helmchart.Chart
	// decoded spares the decoding of a file whose text an earlier run has given too.
	decoded map[[2]string]decoded
}

type decoded struct {
	documents []object.Document
	notices   []string
}

// markFiles makes each template that is no partial say when it starts and ends.
func markFiles(chart *helmchart.Chart) {
	// The aliases of a subchart share its files, and each needs marks with its own name.
	chart.Templates = slices.Clone(chart.Templates)
	for i, file := range chart.Templates {
		if !strings.HasPrefix(path.Base(file.Name), "_") {
			chart.Templates[i] = &common.File{Name: file.Name, Data: generated.MarkFile(path.Join(chart.ChartFullPath(), file.Name), file.Data)}
		}
	}
	for _, sub := range chart.Dependencies() {
		markFiles(sub)
	}
}

// withMarkedLoops returns a copy. Errors come from the original, whose columns are those of the user's files.
func withMarkedLoops(chart *helmchart.Chart) *helmchart.Chart {
	marked := *chart
	marked.Templates = nil
	for _, file := range chart.Templates {
		marked.Templates = append(marked.Templates, &common.File{Name: file.Name, Data: generated.MarkLoops(file.Data)})
	}
	var subs []*helmchart.Chart
	for _, sub := range chart.Dependencies() {
		subs = append(subs, withMarkedLoops(sub))
	}
	marked.SetDependencies(subs...)
	return &marked
}

// runner returns a way to run the templates with a lookup.
func (t *templates) runner(ctx context.Context, lookup LookupFunc) generated.Run {
	return func(functions template.FuncMap, marked bool) (generated.Output, error) {
		chart := t.chart
		if marked && t.withLoops == nil {
			t.withLoops = withMarkedLoops(t.chart)
		}
		if marked {
			chart = t.withLoops
		}
		seen := sightings{missed: map[string]bool{}, found: map[string]bool{}, listed: map[string]bool{}}
		functions["lookup"] = seen.watching(lookup)
		out, err := t.run(ctx, chart, functions)
		out.NotFound, out.Unlisted = seen.missed, seen.unlisted(out)
		return out, err
	}
}

func (t *templates) run(ctx context.Context, chart *helmchart.Chart, functions template.FuncMap) (out generated.Output, err error) {
	// A template may change the values, so each run gets its own.
	top, err := commonutil.ToRenderValuesWithSchemaValidation(chart, t.values, t.release, t.capabilities, true)
	if err != nil {
		return out, err
	}
	texts, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(ctx, chart, top)
	if err != nil {
		return out, config.WithoutAnchorNames(err)
	}
	out.Files, out.Digest = map[string][]object.Document{}, object.DigestOf(texts)
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if name == path.Join(chart.Name(), "templates", "NOTES.txt") {
			out.Notes = strings.TrimSpace(texts[name])
		} else if !strings.HasSuffix(name, "NOTES.txt") {
			file, err := t.decodeOnce(name, texts[name])
			out.Files[name], out.Notices, errs = file.documents, append(out.Notices, file.notices...), append(errs, err)
		}
	}
	if err := object.JoinErrors(errs); err != nil {
		return generated.Output{}, fmt.Errorf("%w\n(these lines count in what the template has produced)", err)
	}
	return out, nil
}

func (t *templates) decodeOnce(name, text string) (file decoded, err error) {
	file, known := t.decoded[[2]string{name, text}]
	if !known {
		if file.documents, file.notices, err = t.decode(name, []byte(SplitAsHelm(text))); err == nil {
			t.decoded[[2]string{name, text}] = file
		}
	}
	return file, err
}

// SplitAsHelm accepts what {{- leaves behind and Helm takes: text right after a ---, and a first line that is indented.
func SplitAsHelm(text string) string {
	var whole strings.Builder
	// The added line break lets the first line be a separator too.
	documents := strings.SplitAfter("\n"+text, "\n---")
	documents[0] = documents[0][1:]
	for i, document := range documents {
		if i < len(documents)-1 {
			document = strings.TrimSuffix(document, "---")
		}
		content := strings.TrimLeftFunc(document, unicode.IsSpace)
		breaks := strings.Count(document[:len(document)-len(content)], "\n")
		if i > 0 {
			whole.WriteString("---")
			breaks = max(breaks, 1)
		}
		whole.WriteString(strings.Repeat("\n", breaks) + content)
	}
	return withLastBreak(whole.String())
}

// withLastBreak ends the last line as Helm does, which counts where that is a line of a block of text.
func withLastBreak(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// crdsOf decodes the crds/ folders of the chart and of its enabled subcharts.
func crdsOf(chart *helmchart.Chart, decode Decode) (all decoded, err error) {
	crds := chart.CRDObjects()
	slices.SortStableFunc(crds, func(a, b helmchart.CRD) int {
		return cmp.Or(strings.Count(a.Filename, "/charts/")-strings.Count(b.Filename, "/charts/"), strings.Compare(a.Filename, b.Filename))
	})
	var errs []error
	for _, crd := range crds {
		documents, notices, err := decode(crd.Filename, []byte(withLastBreak(string(crd.File.Data))))
		all.documents, all.notices, errs = append(all.documents, documents...), append(all.notices, notices...), append(errs, err)
	}
	return all, object.JoinErrors(errs)
}

// withCRDs returns copies of a run's objects after those of crds/. Of a CRD that comes twice, a template's wins, and then that of the outermost chart.
func withCRDs(out generated.Output, crds []object.Document) []object.Document {
	defined, documents := map[object.Ref]bool{}, out.Documents()
	for i, document := range documents {
		documents[i].Object, defined[object.RefOf(document.Object)] = document.Object.DeepCopy(), true
	}
	return append(slices.DeleteFunc(slices.Clone(crds), func(document object.Document) bool {
		ref := object.RefOf(document.Object)
		repeated := defined[ref]
		defined[ref] = true
		return repeated
	}), documents...)
}
