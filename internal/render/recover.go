package render

import (
	"encoding/base64"
	"encoding/json"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// At a take-over, generated values exist only in the live objects. Each is read from a field in which it shows.
// A field that hides it, as a checksum does, keeps its live text for as long as it renders the same.

// liveObjects returns the live form of a rendered object, or nil.
type liveObjects func(*object.Object) *object.Object

// recoverValues returns the run's generated values, with the live ones in place of all that can be read.
func (t traced) recoverValues(live liveObjects) []object.Generated {
	var everything []string
	for _, value := range t.generated {
		everything = append(everything, textsOf(value)...)
	}
	recovered := slices.Clone(t.generated)
	var unseenCAs []certificate
	for i, value := range t.generated {
		var parts []string
		complete, seen := true, false
		for _, text := range textsOf(value) {
			part, shows := readLive(text, slices.Concat(t.changes[value.Call], t.givenKeyFields(value)), everything, live)
			parts, complete, seen = append(parts, part), complete && (part != "" || !shows), seen || shows
		}
		if !seen && strings.HasPrefix(value.Function, "genCA") {
			unseenCAs = append(unseenCAs, certificateOf(value))
		}
		if complete && len(parts) > 0 && parts[0] != "" {
			recovered[i].Value = encodedLike(value, parts)
			if !standsIn(certificateOf(recovered[i]), certificateOf(value), unseenCAs) {
				recovered[i].Arguments = ""
			}
		}
	}
	return recovered
}

// givenKeyFields returns the fields that hold the key which a certificate was given. They do not change with the certificate.
func (t traced) givenKeyFields(value object.Generated) (fields []change) {
	if !takesKey(value.Function) {
		return nil
	}
	for _, document := range t.all(Decoded{}).Documents {
		for path, f := range fieldsOf(document.Object) {
			if strings.Contains(f.text, certificateOf(value).Key) {
				fields = append(fields, change{object: document.Object, path: path, from: f.text})
			}
		}
	}
	return fields
}

// standsIn reports whether a live certificate has the names of a new one whose CA no object holds. Any CA is as good then.
func standsIn(live, fresh certificate, unseenCAs []certificate) bool {
	ours, theirs := fresh.parsed(), live.parsed()
	return ours != nil && theirs != nil && slices.Equal(ours.DNSNames, theirs.DNSNames) &&
		slices.EqualFunc(ours.IPAddresses, theirs.IPAddresses, net.IP.Equal) &&
		slices.ContainsFunc(unseenCAs, func(ca certificate) bool { return ca.signed(ours) })
}

func encodedLike(value object.Generated, parts []string) (encoded json.RawMessage) {
	if _, err := strconv.Atoi(parts[0]); err == nil && value.Function == "randInt" {
		return json.RawMessage(parts[0])
	}
	if len(parts) == 2 {
		encoded, _ = json.Marshal(certificate{Cert: parts[0], Key: parts[1]})
	} else {
		encoded, _ = json.Marshal(parts[0])
	}
	return encoded
}

// readLive returns what stands in the place of a generated text in a live object, and whether the text shows at all.
func readLive(text string, changes []change, others []string, live liveObjects) (found string, shows bool) {
	for _, changed := range changes {
		theirs := ""
		if o := live(changed.object); o != nil {
			theirs = fieldsOf(o)[changed.path].text
		}
		ours, visible := changed.from, strings.Contains(changed.from, text)
		if !visible {
			// Charts often encode a value once more than they must.
			ours, theirs = withoutBase64(ours), withoutBase64(theirs)
			visible = strings.Contains(ours, text)
		}
		if shows = shows || visible; visible {
			if found = counterpart(text, ours, theirs, others); found != "" {
				return found, true
			}
		}
	}
	return "", shows
}

func withoutBase64(text string) string {
	plain, _ := base64.StdEncoding.DecodeString(text)
	return string(plain)
}

var pemBlock = regexp.MustCompile(`(?s)-----BEGIN .*?-----END [^\n]*-----\n?`)

// counterpart returns what theirs has where ours has text: the PEM block in that place, or the same part of a like line.
func counterpart(text, ours, theirs string, generated []string) string {
	if ours == text {
		return theirs
	}
	if at := slices.Index(pemBlock.FindAllString(ours, -1), text); at >= 0 {
		if blocks := pemBlock.FindAllString(theirs, -1); at < len(blocks) {
			return blocks[at]
		}
		return ""
	}
	before, after, _ := strings.Cut(ours, text)
	after, _, _ = strings.Cut(after, "\n")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	around := regexp.QuoteMeta(before) + "\x00" + regexp.QuoteMeta(after)
	for _, other := range generated {
		if len(other) > 3 {
			around = strings.ReplaceAll(around, regexp.QuoteMeta(other), ".+?")
		}
	}
	line, err := regexp.Compile("(?m)^" + strings.Replace(around, "\x00", "(.+?)", 1) + "$")
	if err != nil {
		return ""
	}
	// Lines that look alike are told apart by their order.
	own := slices.IndexFunc(line.FindAllStringSubmatch(ours, -1), func(match []string) bool { return match[1] == text })
	if matches := line.FindAllStringSubmatch(theirs, -1); own >= 0 && own < len(matches) {
		return matches[own][1]
	}
	return ""
}

// hiddenFields returns, for each generated field in which no value shows, the two texts that it was seen to have.
func (t traced) hiddenFields() map[string][]change {
	hidden, shown := map[string][]change{}, map[string]bool{}
	for _, value := range t.generated {
		for _, changed := range t.changes[value.Call] {
			name := fieldName(changed.object, changed.path)
			hidden[name] = append(hidden[name], changed)
			shown[name] = shown[name] || slices.ContainsFunc(textsOf(value), func(text string) bool {
				return text != "" && (strings.Contains(changed.from, text) || strings.Contains(withoutBase64(changed.from), text))
			})
		}
	}
	for name := range hidden {
		if shown[name] {
			delete(hidden, name)
		}
	}
	return hidden
}

// inherit makes the hidden fields of the documents what they are live, and returns how.
// A workload's may be checksums, so they must change if any ConfigMap or Secret does.
func inherit(documents, helms []object.Document, hidden map[string][]change, live liveObjects) (replacements []object.Replacement) {
	changes := func(d object.Document) bool { return changesData(d.Object, helms, live) }
	for _, workloads := range []bool{false, true} {
		if workloads && slices.ContainsFunc(documents, changes) {
			break
		}
		for _, document := range documents {
			if object.RefOf(document.Object).IsWorkload() == workloads {
				replacements = append(replacements, replacementsFor(document.Object, hidden, live)...)
			}
		}
		replace(documents, replacements)
	}
	slices.SortFunc(replacements, func(a, b object.Replacement) int { return strings.Compare(a.Field, b.Field) })
	return replacements
}

// changesData reports whether a key is dropped, or gets a text that is neither live nor Helm's.
// Where only the live one differs, that is a hand edit, which stays.
func changesData(o *object.Object, helms []object.Document, live liveObjects) bool {
	if !object.RefOf(o).Is(object.ConfigMap, object.Secret) || object.IsHook(o) || live(o) == nil {
		return false
	}
	ours, theirs := object.StringMap(o.Object, "data"), object.StringMap(live(o).Object, "data")
	var recorded map[string]string
	if at := slices.IndexFunc(helms, func(d object.Document) bool { return object.RefOf(d.Object) == object.RefOf(o) }); at >= 0 {
		recorded = object.StringMap(helms[at].Object.Object, "data")
	}
	for key := range recorded {
		if _, shipped := ours[key]; !shipped {
			return true
		}
	}
	for key, text := range ours {
		if helm, known := recorded[key]; text != theirs[key] && (!known || text != helm) {
			return true
		}
	}
	return false
}

func replacementsFor(o *object.Object, hidden map[string][]change, live liveObjects) (replacements []object.Replacement) {
	for path, ours := range fieldsOf(o) {
		name := fieldName(o, path)
		if len(hidden[name]) == 0 || ours.set == nil || live(o) == nil {
			continue
		}
		theirs := fieldsOf(live(o))[path].text
		if rendered, kept := generatedLines(hidden[name], ours.text, theirs); rendered != kept && rendered != "" && kept != "" {
			replacements = append(replacements, object.Replacement{Field: name, Rendered: rendered, Live: kept})
		}
	}
	return replacements
}

// generatedLines cuts two texts of a field down to the lines that were seen to change. The rest is the user's to change.
func generatedLines(changes []change, ours, theirs string) (string, string) {
	a, b := strings.Split(ours, "\n"), strings.Split(theirs, "\n")
	head, tail := len(a), len(a)
	for _, changed := range changes {
		from, to := strings.Split(changed.from, "\n"), strings.Split(changed.to, "\n")
		head = min(head, sharedLines(from, to))
		slices.Reverse(from)
		slices.Reverse(to)
		tail = min(tail, sharedLines(from, to))
	}
	if head+tail >= min(len(a), len(b)) {
		return "", ""
	}
	return strings.Join(a[head:len(a)-tail], "\n"), strings.Join(b[head:len(b)-tail], "\n")
}

func sharedLines(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// replace puts inherited texts into the documents.
func replace(documents []object.Document, replacements []object.Replacement) {
	for _, document := range documents {
		prefix := fieldName(document.Object, "")
		for _, replacement := range replacements {
			path, isOurs := strings.CutPrefix(replacement.Field, prefix)
			if !isOurs {
				continue
			}
			if f := fieldsOf(document.Object)[path]; f.set != nil && strings.Contains(f.text, replacement.Rendered) {
				f.set(strings.Replace(f.text, replacement.Rendered, replacement.Live, 1))
			}
		}
	}
}
