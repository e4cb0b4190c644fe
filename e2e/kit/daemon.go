//go:build linux

package kit

import (
	"io"
	"net/http"
	"regexp"
)

// Daemon is installer run on this machine.
type Daemon struct {
	*Run
	address string
}

// Daemon starts one on a free port.
func (e *Env) Daemon(config string, args ...string) Daemon {
	run := e.Installer(append([]string{"run", "-c", config, "--listen", "127.0.0.1:0"}, args...)...).Prints(`"msg":"started"`)
	return Daemon{run, regexp.MustCompile(`"listen":"([^"]+)"`).FindStringSubmatch(run.Output())[1]}
}

// Ask returns the body of the daemon's answer.
func (d Daemon) Ask(path string) string {
	request, err := http.NewRequestWithContext(d.e.Context(), http.MethodGet, "http://"+d.address+path, nil)
	d.e.Check(err)
	response, err := http.DefaultClient.Do(request)
	d.e.Check(err)
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
