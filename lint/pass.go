package lint

import (
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/internal/render"
	"gatec/lang"
	"gatec/sqlgen"
)

// mostFindings bounds what one check reports of one feed, since a mistake in a long half can meet every other clause.
const mostFindings = 50

// pass is what the checks of one feed share.
type pass struct {
	feed  *compiler.Feed
	space *prove.Space
	known *prove.Rows

	exclude, include *half
	// running is the code of the check at hand.
	running  finding.Code
	findings []finding.Finding
	// unproved is set once a question has had no answer.
	unproved bool
}

type half struct {
	compiler.Half
	keyword string
	clauses []*clause
	rows    *prove.Rows
	// open and dead keep the answers of pass.openClauses and pass.deadClauses.
	open *openClauses
	dead map[*clause]bool
}

type clause struct {
	compiler.Clause
	half *half
	rows *prove.Rows
	// neighbours are the clauses of both halves that may share a row with this one.
	neighbours []*clause
}

// neighboursIn returns the clause's neighbours in one half.
func (c *clause) neighboursIn(h *half) []*clause {
	return slices.DeleteFunc(slices.Clone(c.neighbours), func(other *clause) bool { return other.half != h })
}

func checkFeed(feed *compiler.Feed, hasLookalikes map[*compiler.Domain]bool) []finding.Finding {
	if feed.Broken {
		return nil
	}
	p := newPass(feed)
	for _, check := range checks {
		p.running = check.code
		check.run(p)
	}
	if p.unproved {
		p.findings = append(p.findings, tooComplex(feed, feed.Range))
	}
	return append(p.applyWaivers(hasLookalikes), sqlgen.Check(feed)...)
}

func newPass(feed *compiler.Feed) *pass {
	p := &pass{feed: feed, space: prove.NewSpace(feed)}
	p.known = p.space.Known(feed)
	p.exclude, p.include = p.newHalf("exclude", feed.Exclude), p.newHalf("include", feed.Include)
	clauses := slices.Concat(p.exclude.clauses, p.include.clauses)
	neighbours, complete := p.space.Neighbours(rowsOf(clauses))
	p.unproved = !complete
	for i, neighbours := range neighbours {
		for _, j := range neighbours {
			clauses[i].neighbours = append(clauses[i].neighbours, clauses[j])
		}
	}
	return p
}

func (p *pass) newHalf(keyword string, of compiler.Half) *half {
	h := &half{Half: of, keyword: keyword}
	for _, c := range of.Clauses {
		h.clauses = append(h.clauses, &clause{Clause: c, half: h, rows: p.space.Of(c.When)})
	}
	h.rows = p.space.Or(rowsOf(h.clauses)...)
	return h
}

func (p *pass) halves() []*half { return []*half{p.exclude, p.include} }

// writtenHalves leaves out a half that is only implied, since nobody could mend its clause.
func (p *pass) writtenHalves() []*half {
	return slices.DeleteFunc(p.halves(), func(h *half) bool { return h.Implied })
}

func rowsOf(clauses []*clause) []*prove.Rows {
	rows := make([]*prove.Rows, len(clauses))
	for i, c := range clauses {
		rows[i] = c.rows
	}
	return rows
}

// note passes an answer on. One that is Unknown fails the feed, so a check need only act on proofs.
func (p *pass) note(answer prove.Answer) prove.Answer {
	p.unproved = p.unproved || answer == prove.Unknown
	return answer
}

// hasRow and isEmpty are both false if the prover cannot tell.
func (p *pass) hasRow(rows *prove.Rows) bool  { return p.note(p.space.Search(rows)) == prove.Found }
func (p *pass) isEmpty(rows *prove.Rows) bool { return p.note(p.space.Search(rows)) == prove.None }

func (p *pass) regionOf(rows, given *prove.Rows) (region prove.Region, found bool) {
	region, answer := p.space.SearchRegion(rows, given)
	return region, p.note(answer) == prove.Found
}

// report adds a finding of the running check.
func (p *pass) report(f finding.Finding) { p.add(p.running, f) }

func (p *pass) add(code finding.Code, f finding.Finding) {
	f.Code, f.Severity, f.Feed = code, code.Kind().Severity, p.feed.Name
	p.findings = append(p.findings, f)
}

// noteMore tells the reader of the last finding that the list was cut short.
func (p *pass) noteMore() {
	if last := len(p.findings) - 1; last >= 0 {
		p.findings[last].Message += "; more such findings will show once these are mended"
	}
}

func tooComplex(feed *compiler.Feed, at lang.Range) finding.Finding {
	return finding.Finding{
		Code: finding.TooComplex, Severity: finding.Error, Feed: feed.Name, Range: at,
		Message: fmt.Sprintf("the proof for feed %s ran out of its budget, so the feed is unproved", lang.QuoteName(feed.Name)),
		Help:    "write the clauses as cases that do not overlap, each starting with a test of the same column, or split the feed",
	}
}

// rowsWhere names the rows of a predicate in a sentence.
func rowsWhere(where string) string {
	if where == "true" {
		return "every row"
	}
	return "rows where " + shorten(where)
}

// shorten keeps a message readable. The finding's Where has the whole predicate.
func shorten(text string) string {
	const longest = 160
	return render.Shorten(text, longest)
}
