package report

import (
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// Objects prints objects as YAML, Secrets included. YAML itself escapes control characters.
func (p *Printer) Objects(objects []*object.Object) error {
	for _, o := range objects {
		document, err := yaml.Marshal(o.Object)
		if err != nil {
			return err
		}
		if _, err := p.Write(append([]byte("---\n"), document...)); err != nil {
			return err
		}
	}
	return nil
}

// ObjectsJSON prints objects as one List.
func (p *Printer) ObjectsJSON(objects []*object.Object) {
	printJSON(p, struct {
		APIVersion string           `json:"apiVersion"`
		Kind       string           `json:"kind"`
		Items      []*object.Object `json:"items"`
	}{"v1", "List", orEmpty(objects)})
}

// ImagesJSON prints image names as one document.
func (p *Printer) ImagesJSON(images []string) {
	printJSON(p, map[string][]string{"images": orEmpty(images)})
}

// DigestsJSON prints sources and their checksums as one document.
func (p *Printer) DigestsJSON(digests []source.Digest) {
	printJSON(p, map[string][]source.Digest{"sources": orEmpty(digests)})
}

// Digests prints sources and their checksums.
func (p *Printer) Digests(digests []source.Digest) {
	var rows [][]cell
	for _, digest := range digests {
		rows = append(rows, []cell{{plain, digest.Source}, {plain, "sha256: " + digest.SHA256}})
	}
	if p.table("", rows); len(rows) == 0 {
		p.Line("There is no remote source to copy.")
	}
}
