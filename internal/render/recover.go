package render

import (
	"encoding/base64"
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// At a take-over, generated values exist only in the live objects. Each is read from a field in which it shows.

// liveObjects returns the live form of a rendered object, or nil.
type liveObjects func(*object.Object) *object.Object

// recoverValues returns the run's generated values, with the live ones in place of all that can be read.
func (t traced) recoverValues(live liveObjects) []object.Generated {
	recovered, everything := slices.Clone(t.generated), t.textsDrawn()
	var unseenCAs []certificate
	// lost holds the changes of the values that could not be read.
	var lost []change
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
		if !complete || len(parts) == 0 || parts[0] == "" {
			lost = append(lost, t.changes[value.Call]...)
			continue
		}
		recovered[i].Value = encodedLike(value, parts)
		if !standsIn(certificateOf(recovered[i]), certificateOf(value), unseenCAs) && !hashesAny(value, lost) {
			recovered[i].Arguments = ""
		}
	}
	return recovered
}

func (t traced) textsDrawn() (texts []string) {
	for _, value := range t.generated {
		texts = append(texts, textsOf(value)...)
	}
	return texts
}

// hashesAny reports whether a value is the hash of a password that has one of the changes.
// If that password is lost, the live hash cannot be checked, and is still the one that people log in with.
func hashesAny(value object.Generated, changes []change) bool {
	return (value.Function == "bcrypt" || value.Function == "htpasswd") &&
		slices.ContainsFunc(changes, func(changed change) bool { return changed.removes(textsOf(value)[0]) })
}

// removes reports whether a text shows in the field before the change, and not after it.
func (c change) removes(text string) bool {
	shows := func(in string) bool { return strings.Contains(in, text) || strings.Contains(withoutBase64(in), text) }
	return shows(c.from) && !shows(c.to)
}

// namesIn returns the name in Helm's record of each object, as Kind/name, whose name is generated.
func (t traced) namesIn(helms []object.Document) map[string]string {
	names := map[string]string{}
	for _, value := range t.generated {
		for _, changed := range t.changes[value.Call] {
			if changed.path != ".metadata.name" {
				continue
			}
			before, _, after := differingWords(changed.from, changed.to)
			alike := slices.DeleteFunc(object.ObjectsOf(helms), func(o *object.Object) bool {
				return o.GetKind() != changed.object.GetKind() || t.find(o) != nil ||
					!strings.HasPrefix(o.GetName(), before) || !strings.HasSuffix(o.GetName(), after)
			})
			if len(alike) == 1 {
				names[lookupName(changed.object)] = alike[0].GetName()
			}
		}
	}
	return names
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
