package daemon

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFileThatIsOpenForWritingIsSeen(t *testing.T) {
	for name, counts := range map[string]bool{"release.yaml": true, "daemon.log": false, ".release.yaml": false} {
		dir := t.TempDir()
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		whileOpen := beingWritten([]string{dir})
		if err := file.Close(); err != nil || (whileOpen != "") != counts || beingWritten([]string{dir}) != "" {
			t.Errorf("%s: got %q while it was open (%v)", name, whileOpen, err)
		}
	}
}
