package prove

// Answer is what a search learnt about some rows. A caller that needs a proof asks for None, not for "not Found".
type Answer uint8

// The answers.
const (
	// Unknown says that the budget ran out. Every later search of the Space gives it too.
	Unknown Answer = iota
	// None is a proof that there is no such row.
	None
	// Found says that there is one.
	Found
)

// Search says whether r has a row.
func (s *Space) Search(r *Rows) Answer { return s.answer(s.find(r) != nil) }

// Differ says whether some row is in just one of two sets.
func (s *Space) Differ(a, b *Rows) Answer {
	if answer := s.Search(s.Minus(a, b)); answer != None {
		return answer
	}
	return s.Search(s.Minus(b, a))
}

func (s *Space) answer(found bool) Answer {
	switch {
	case found:
		return Found
	case s.exhausted():
		return Unknown
	}
	return None
}

// exhausted reports whether the budget has run out. From then on find misses rows.
func (s *Space) exhausted() bool { return s.budget < 0 }
