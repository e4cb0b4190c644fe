package report

import (
	"cmp"

	"github.com/staged-installer/installer/internal/fields"
)

type addition struct {
	Object string `json:"object"`
	Path   string `json:"path"`
	By     string `json:"by"`
	Stays  bool   `json:"stays"`
}

func (p *Printer) additions(planned []fields.Addition) []addition {
	additions := []addition{}
	for _, a := range planned {
		additions = append(additions, addition{a.Object.String(), p.redactor.Redact(a.Path), cmp.Or(a.By, "a mutating webhook"), a.Stays})
	}
	return additions
}

func (a addition) fate() string {
	if a.Stays {
		return "stays"
	}
	return "an apply removes it"
}

func (p *Printer) printAdditions(additions []addition) {
	if len(additions) == 0 {
		return
	}
	var rows [][]cell
	for _, a := range additions {
		rows = append(rows, []cell{{plain, a.Object}, {yellow, a.Path}, {plain, "by " + a.By + "; " + a.fate()}})
	}
	p.Line("\nAdded by others:")
	p.table("  ", rows)
}
