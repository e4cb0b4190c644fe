package report

import (
	"path/filepath"
	"strings"

	"github.com/staged-installer/installer/internal/importer"
)

// Imported is the result of an import.
type Imported struct {
	Config string `json:"config"`
	// SecretFiles hold the values that show in a Secret.
	SecretFiles []string           `json:"secretFiles"`
	Releases    []importer.Verdict `json:"releases"`
}

// ImportedJSON prints it as one document.
func (p *Printer) ImportedJSON(imported Imported) {
	imported.SecretFiles = orEmpty(imported.SecretFiles)
	printJSON(p, imported)
}

// Imported prints a line for each release, and what to do next.
func (p *Printer) Imported(imported Imported) {
	var rows [][]cell
	var holders []string
	for _, release := range imported.Releases {
		verdict := cell{yellow, release.Why}
		if release.Unchanged {
			verdict = cell{green, "can be taken over with no change"}
		}
		if rows = append(rows, []cell{{plain, release.Name}, {plain, release.Namespace}, {plain, release.From}, verdict}); release.HeldBy != "" {
			holders = append(holders, release.HeldBy)
		}
	}
	p.table("", rows)
	p.Line("")
	p.Line("Wrote %s.", imported.Config)
	if len(imported.SecretFiles) > 0 {
		p.Line("Git ignores %s, which holds the values that show in Secrets; keep a copy, or encrypt them with sops.", filepath.Dir(imported.SecretFiles[0]))
	}
	if len(holders) > 0 {
		p.Line("First have these let go, as docs/adoption.md describes: %s.", strings.Join(holders, ", "))
	}
	p.Line("Review it with installer plan -c %s, and take over with installer apply -c %[1]s --adopt.", imported.Config)
}
