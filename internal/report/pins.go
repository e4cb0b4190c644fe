package report

import "github.com/staged-installer/installer/internal/source"

// PinsJSON prints pins as they were found, and the files that were written.
func (p *Printer) PinsJSON(pins []source.Pin, written []string) {
	printJSON(p, struct {
		Sources []source.Pin `json:"sources"`
		Written []string     `json:"written"`
	}{orEmpty(pins), orEmpty(written)})
}

// Pins prints a line for each pin, and for each file that was written.
func (p *Printer) Pins(pins []source.Pin, written []string) {
	var rows [][]cell
	for _, pin := range pins {
		state, detail := cell{plain, string(pin.State)}, "sha256: "+pin.SHA256
		switch {
		case pin.State == source.PinCurrent:
		case len(written) > 0:
			state = cell{yellow, "pinned"}
		default:
			state = cell{yellow, string(pin.State)}
		}
		if pin.Obstacle != "" {
			detail = pin.Obstacle
		}
		rows = append(rows, []cell{{plain, pin.Place}, state, {plain, pin.Source}, {plain, detail}})
	}
	if p.table("", rows); len(rows) == 0 {
		p.Line("There is no remote source to pin.")
	}
	for _, file := range written {
		p.Line("Wrote %s.", file)
	}
}
