package plan

// Refusal is the server's no to a write, with what a planner can act on.
type Refusal struct {
	// Err is the server's own reply.
	Err error
	// Immutable is the field that the server says cannot change, or "".
	Immutable string
	// Taken is the port or address that another object has, or "".
	Taken     string
	OverQuota bool
	// ConflictWords holds the words of a refusal that speaks of a conflict. One may be the name of the other object.
	ConflictWords []string
}
