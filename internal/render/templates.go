package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// templates is a chart that is ready to be run, as often as it takes to learn what it generates.
type templates struct {
	chart        *helmchart.Chart
	values       common.Values
	release      common.ReleaseOptions
	capabilities *common.Capabilities
	// decoded spares the decoding of a file whose text an earlier run has given too.
	decoded map[[2]string]Decoded
}

// output is the result of one run.
type output struct {
	// files holds the objects by the name of their template. They are shared between runs, so copy before a change.
	files     map[string]Decoded
	notes     string
	generated []object.Generated
	// texts are what each template has produced.
	texts map[string]string
	// unseen are the objects that lookup did not find, as Kind/name.
	unseen map[string]bool
}

// markTemplates makes each file say when it starts and ends, also where another includes it for a checksum.
// Neither mark adds a line or any text.
func markTemplates(chart *helmchart.Chart) {
	// The aliases of a subchart share its files, and each needs marks with its own name.
	chart.Templates = slices.Clone(chart.Templates)
	for i, file := range chart.Templates {
		start := []byte("{{" + enterFunction + " ")
		if !strings.HasPrefix(path.Base(file.Name), "_") && !bytes.HasPrefix(file.Data, start) && !endsOpen(file.Data) {
			name := strconv.Quote(path.Join(chart.ChartFullPath(), file.Name))
			chart.Templates[i] = &common.File{Name: file.Name, Data: fmt.Appendf(start, "%s}}%s{{%s}}", name, file.Data, leaveFunction)}
		}
	}
	for _, sub := range chart.Dependencies() {
		markTemplates(sub)
	}
}

// endsOpen reports whether a mark would become a part of the text's last action, and so give an error that misleads.
func endsOpen(text []byte) bool {
	return bytes.HasSuffix(text, []byte("{")) || bytes.LastIndex(text, []byte("{{")) > bytes.LastIndex(text, []byte("}}"))
}

// run renders with the generator's values. It runs again for as long as that finds a CA which must be renewed.
func (t *templates) run(ctx context.Context, g *generator, lookup LookupFunc) (output, error) {
	// A template may change the values, so each run gets its own.
	top, err := commonutil.ToRenderValuesWithSchemaValidation(t.chart, t.values, t.release, t.capabilities, true)
	if err != nil {
		return output{}, err
	}
	functions, unseen := g.begin(), map[string]bool{}
	functions["lookup"] = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		fields, err := lookup(apiVersion, kind, namespace, name)
		if len(fields) == 0 {
			unseen[kind+"/"+name] = true
		}
		return fields, err
	}
	texts, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(ctx, t.chart, top)
	if g.mustRestart {
		return t.run(ctx, g, lookup)
	} else if err != nil {
		return output{}, config.WithoutAnchorNames(err)
	}
	out := output{files: map[string]Decoded{}, generated: g.used, texts: texts, unseen: unseen}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if name == path.Join(t.chart.Name(), "templates", "NOTES.txt") {
			out.notes = strings.TrimSpace(texts[name])
		} else if !strings.HasSuffix(name, "NOTES.txt") {
			out.files[name], err = t.decode(name, texts[name])
			errs = append(errs, err)
		}
	}
	if err := object.JoinErrors(errs); err != nil {
		return output{}, fmt.Errorf("%w\n(these lines count in what the template has produced)", err)
	}
	return out, nil
}

func (t *templates) decode(name, text string) (decoded Decoded, err error) {
	decoded, known := t.decoded[[2]string{name, text}]
	if !known {
		if decoded, err = Decode(name, []byte(splitAsHelm(text))); err == nil {
			t.decoded[[2]string{name, text}] = decoded
		}
	}
	return decoded, err
}

// splitAsHelm accepts what {{- leaves behind and Helm takes: text right after a ---, and a first line that is indented.
func splitAsHelm(text string) string {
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
func crdsOf(chart *helmchart.Chart) (all Decoded, err error) {
	crds := chart.CRDObjects()
	slices.SortStableFunc(crds, func(a, b helmchart.CRD) int {
		return cmp.Or(strings.Count(a.Filename, "/charts/")-strings.Count(b.Filename, "/charts/"), strings.Compare(a.Filename, b.Filename))
	})
	var errs []error
	for _, crd := range crds {
		decoded, err := Decode(crd.Filename, []byte(withLastBreak(string(crd.File.Data))))
		all.add(decoded)
		errs = append(errs, err)
	}
	return all, object.JoinErrors(errs)
}

// all returns copies of the objects. Of a CRD that comes twice, a template's wins, and then that of the outermost chart.
func (o output) all(crds Decoded) (all Decoded) {
	defined := map[object.Ref]bool{}
	for _, name := range slices.Sorted(maps.Keys(o.files)) {
		all.add(o.files[name].copy())
	}
	for _, document := range all.Documents {
		defined[object.RefOf(document.Object)] = true
	}
	crds.Documents = slices.DeleteFunc(slices.Clone(crds.Documents), func(document object.Document) bool {
		ref := object.RefOf(document.Object)
		repeated := defined[ref]
		defined[ref] = true
		return repeated
	})
	crds.add(all)
	return crds
}
