package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/staged-installer/installer/internal/config"
)

// PinState says how a source's pin compares with its content.
type PinState string

// The states.
const (
	PinCurrent PinState = "current"
	PinMissing PinState = "missing"
	PinStale   PinState = "stale"
)

// Pin is a remote source's pin, as it was found and as it should be.
type Pin struct {
	Source string   `json:"source"`
	Place  string   `json:"place"`
	State  PinState `json:"state"`
	Found  string   `json:"found"`
	// SHA256 is the sum to write. If it is "", Obstacle says why there is none.
	SHA256   string `json:"sha256"`
	Obstacle string `json:"obstacle,omitempty"`

	slot config.Slot
}

const (
	rangeObstacle = "without an exact version or tag, the next upload would break the pin; give one, such as version: 1.2.3"
	plainObstacle = "a sum that came over plain HTTP proves nothing; use HTTPS or --mirror, " +
		"or write the sha256 of a copy that you trust by hand"
)

// IsRemote reports whether a source is downloaded.
func IsRemote(source config.Source) bool {
	return source.Repo != "" || isURL(source.Ref) || isCatalogued(source.Ref)
}

// RemoteValues says why a source cannot have a pin, if it downloads a file of values. Else it returns "".
func RemoteValues(source config.Source) string {
	if at := slices.IndexFunc(source.ValuesFiles, isURL); at >= 0 {
		return "no pin covers the values in " + Name(source.ValuesFiles[at]) + "; keep that file beside the config"
	}
	return ""
}

// CheckPin downloads a remote source past the cache, and compares it with its pin. It offers no sum for a file that check refuses.
func (l *Loader) CheckPin(ctx context.Context, source config.Source, check func(context.Context, File) error) (Pin, error) {
	return CheckPinWith(source, func(source config.Source) (string, error) { return l.sumOf(ctx, source, check) })
}

// CheckPinWith is CheckPin for a source whose sum is made elsewhere.
func CheckPinWith(source config.Source, sumOf func(config.Source) (string, error)) (Pin, error) {
	if source.PinIsInherited() {
		source.SHA256 = ""
	}
	pin := Pin{
		Source: Name(ChartAddress(source)), Place: source.PinSlot.Place.String(), slot: source.PinSlot,
		State: PinStale, Found: source.Pin(),
	}
	if pin.Found == "" {
		pin.State = PinMissing
	}
	if IsRange(source) {
		pin.Source, pin.Obstacle = Name(source.Ref), rangeObstacle
		return pin, nil
	}
	if pin.Obstacle = RemoteValues(source); pin.Obstacle != "" {
		return pin, nil
	}
	sum, err := sumOf(source)
	// A pin allows plain HTTP and overrules an index. A new sum must do without both.
	if err == nil && pin.Found != "" && sum != pin.Found {
		source.SHA256 = ""
		sum, err = sumOf(source)
	}
	switch {
	case errors.Is(err, errPlainHTTP):
		pin.Obstacle = plainObstacle
	case err != nil:
		return pin, fmt.Errorf("%s: %w", pin.Place, err)
	case sum == pin.Found:
		pin.State = PinCurrent
	}
	pin.SHA256 = sum
	return pin, nil
}

func (l *Loader) sumOf(ctx context.Context, source config.Source, check func(context.Context, File) error) (string, error) {
	addresses, _, err := addressesOf(source)
	if err != nil {
		return "", err
	}
	files, err := l.downloadAll(ctx, source, addresses)
	if err != nil {
		return "", err
	}
	for _, file := range files {
		if err := check(ctx, file); err != nil {
			return "", err
		}
	}
	return digestOf(files), nil
}

// PinnedFiles returns the new content of each config file that the pins change.
func PinnedFiles(installation *config.Installation, pins []Pin) (changed []File, err error) {
	sums := map[config.Slot]string{}
	for _, pin := range pins {
		sums[pin.slot] = pin.SHA256
	}
	for _, name := range slices.Sorted(maps.Keys(installation.Contents)) {
		read := installation.Contents[name]
		content, err := config.WithPins(name, read, sums)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(content, read) {
			continue
		}
		if now, err := readFile(name); err != nil || !bytes.Equal(now, read) {
			return nil, fmt.Errorf("%s has changed since it was read; run installer pin again", name)
		}
		changed = append(changed, File{name, content})
	}
	return changed, nil
}

// Rewrite replaces a file in one step. The file keeps its mode, and a link to it stays one.
func Rewrite(file File) error {
	target, err := filepath.EvalSymlinks(file.Name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	// A hidden name is not read as a manifest.
	partial, err := os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	_, err = partial.Write(file.Content)
	if err := errors.Join(err, partial.Chmod(info.Mode()), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), target)
}
