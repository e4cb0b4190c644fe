package object

import (
	"regexp"
	"strings"
)

// mention is a place where a text has the letters of a short secret, which may be chance.
type mention struct {
	before, secret, after string
	// name is that of an object or a release, if the secret stands in one here.
	name string
}

var (
	plainWord  = regexp.MustCompile(`^([A-Z]?[a-z]+|[A-Z]+|[\d.]+[a-zA-Z]{0,2})$`)
	trivial    = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off|\d\d|.)$`)
	count      = regexp.MustCompile(`^\d{3}$`)
	afterFlag  = regexp.MustCompile(`(^|[\s"'])-p$`)
	afterUser  = regexp.MustCompile(`://[^:/@\s]*:$`)
	afterLabel = regexp.MustCompile(`(?i)(pass(w(or)?d)?|pwd|\bpin|token)["']?(=|: ?)$`)
	inWord     = regexp.MustCompile(`[A-Za-z0-9]`)
	// The parts of a name are joined by these signs, as in Secret/team/db-user.
	joinedBefore, joinedAfter = regexp.MustCompile(`[A-Za-z0-9][-./]$`), regexp.MustCompile(`^[-./][A-Za-z0-9]`)
)

// isDistinctive reports whether a short secret is neither a word nor an amount, as k9Zq is not.
func isDistinctive(secret string) bool { return len(secret) > 3 && !plainWord.MatchString(secret) }

// around returns up to n bytes on each side.
func (m mention) around(n int) (before, after string) {
	return m.before[max(len(m.before)-n, 0):], m.after[:min(len(m.after), n)]
}

func (m mention) isWord() bool {
	before, after := m.around(1)
	return !inWord.MatchString(before+after) || m.isGlued()
}

// isGlued reports whether it is the value of -p, as mysql takes a password.
func (m mention) isGlued() bool {
	before, _ := m.around(3)
	_, after := m.around(1)
	return len(m.secret) > 2 && afterFlag.MatchString(before) && !inWord.MatchString(after)
}

func (m mention) isJoined() bool {
	before, after := m.around(2)
	return joinedBefore.MatchString(before) || joinedAfter.MatchString(after)
}

// nameAmong returns the longest of the names that stands in the text at this place, or "".
func (m mention) nameAmong(names []string) (longest string) {
	for _, name := range names {
		for at := range name {
			rest, isHere := strings.CutPrefix(name[at:], m.secret)
			if isHere && len(name) > len(longest) && strings.HasSuffix(m.before, name[:at]) && strings.HasPrefix(m.after, rest) {
				if whole := (mention{before: m.before[:len(m.before)-at], after: m.after[len(rest):]}); whole.isWord() {
					longest = name
				}
			}
		}
	}
	return longest
}

func (m mention) isInLongerName() bool { return len(m.name) > len(m.secret) }

func (m mention) isBoolean() bool { return m.secret == "true" || m.secret == "false" }

// isTrivial reports whether it is a switch, a letter or a number below 100.
func (m mention) isTrivial() bool { return trivial.MatchString(m.secret) }

// isCommonplace adds the other counts that a message may have.
func (m mention) isCommonplace() bool { return m.isTrivial() || count.MatchString(m.secret) }

// isValue reports whether its place or its form shows that it is not there by chance.
func (m mention) isValue() bool { return m.isQuoted() || m.isPIN() || m.isPassword() || m.isGlued() }

// isPassword reports whether it stands in an address as one, or after a word such as "password=".
func (m mention) isPassword() bool {
	before, after := m.around(256)
	return (strings.HasPrefix(after, "@") && afterUser.MatchString(before)) || (!m.isBoolean() && !m.isJoined() && afterLabel.MatchString(before))
}

func (m mention) isPIN() bool {
	return len(m.secret) > 3 && strings.ContainsAny(m.secret, "0123456789") && !m.isJoined()
}

// isQuoted reports whether it is all that a pair of quotes holds.
func (m mention) isQuoted() bool {
	before, after := m.around(1)
	return before == after && strings.ContainsAny(before, `"'`) && !m.isBoolean()
}

// isInQuotation reports whether it is a part of a value, as the API server quotes one.
func (m mention) isInQuotation() bool {
	return strings.Count(m.before[strings.LastIndex(m.before, "\n")+1:], `"`)%2 == 1
}

// isInDenial reports whether a webhook or a policy has written it.
func (m mention) isInDenial() bool {
	return strings.Contains(m.before, "denied the request") || strings.Contains(m.before, "denied request")
}
