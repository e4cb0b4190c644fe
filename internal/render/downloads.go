package render

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/staged-installer/installer/internal/source"
)

// guardedTransport holds what kustomize downloads to the rules for the files that it reads.
type guardedTransport struct {
	next  http.RoundTripper
	files *guardedFiles
	build build
}

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	name := source.Name(request.URL.String())
	if t.build.Sealed != "" {
		return nil, t.refuse(t.build.refuseRemote(name))
	}
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode/100 != 2 {
		return response, err
	}
	content, err := source.ReadLimited(name, response.Body)
	_ = response.Body.Close()
	if err == nil {
		content, err = t.files.admit(name, content)
	}
	if err != nil {
		return nil, t.refuse(err)
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(content)), int64(len(content))
	return response, nil
}

// refuse keeps the cause, since kustomize goes on to try the address as a Git repository.
func (t guardedTransport) refuse(err error) error {
	t.files.refusal = cmp.Or(t.files.refusal, err)
	return err
}
