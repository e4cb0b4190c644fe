package generated

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"github.com/staged-installer/installer/internal/object"
)

// TextsOf returns a value as it may show in an object. A certificate has its key as a second part, unless it was given that.
func TextsOf(value object.Generated) []string {
	var text string
	switch c := pairOf(value); {
	case value.Function == clock:
		return nil
	case takesKey(value.Function):
		return []string{c.Cert}
	case slices.Contains(certificates, value.Function):
		return []string{c.Cert, c.Key}
	case json.Unmarshal(value.Value, &text) != nil:
		return []string{string(value.Value)}
	case value.Function == "htpasswd":
		// The user's name is not drawn, and tells the lines of a file apart.
		return []string{text[strings.LastIndexByte(text, ':')+1:]}
	}
	return []string{text}
}

// withTexts returns a value like a drawn one that shows as the texts. Its arguments are not known.
func withTexts(drawn object.Generated, texts ...string) object.Generated {
	value := object.Generated{Function: drawn.Function}
	_, notANumber := strconv.Atoi(texts[0])
	switch {
	case slices.Contains(certificates, drawn.Function):
		value.Value, _ = json.Marshal(pair{Cert: texts[0], Key: strings.Join(texts[1:], "")})
	case drawn.Function == number && notANumber == nil:
		value.Value = json.RawMessage(texts[0])
	case drawn.Function == "htpasswd":
		var line string
		_ = json.Unmarshal(drawn.Value, &line)
		value.Value, _ = json.Marshal(line[:strings.LastIndexByte(line, ':')+1] + texts[0])
	default:
		value.Value, _ = json.Marshal(texts[0])
	}
	return value
}

// familyOf is the same for functions whose results can stand in for each other.
func familyOf(function string) string {
	switch {
	case slices.Contains(randomTexts, function):
		return "text"
	case slices.Contains(certificates, function):
		return "certificate"
	}
	return function
}

// isHashOf checks a hash that was read from a live object. What was encrypted is taken as it is.
func isHashOf(value object.Generated, r request) bool {
	password := fmt.Sprint(r.arguments[len(r.arguments)-1])
	return r.function == "encryptAES" || bcrypt.CompareHashAndPassword([]byte(TextsOf(value)[0]), []byte(password)) == nil
}
