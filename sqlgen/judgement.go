package sqlgen

import (
	"strings"

	"gatec/compiler"
)

// Judgement is what a load makes of one row.
type Judgement struct {
	Outcome compiler.Outcome
	// Broken names the rules that the row broke, built-in ones too.
	Broken []string
}

// JudgeEach is Judge without the counts and the changes that follow. The query gives, for each row of the batch,
// its last key column and the two texts that ReadJudgement takes.
func (l *Load) JudgeEach() (steps []Step, judgements string) {
	last := l.key[len(l.key)-1:]
	return l.judgeRows(), query{
		columns: []string{"r." + last[0], "w." + outcomeColumn, "w." + rulesColumn},
		from:    l.scratch(rowsScratch) + " AS r",
		joins:   []string{leftJoin(l.scratch(workScratch)+" AS w", matching("w", "r", last)...)},
	}.String()
}

// ReadJudgement takes an empty outcome for that of a row which needed nothing more than loading.
func ReadJudgement(outcome, rules string) Judgement {
	j := Judgement{compiler.Included, strings.FieldsFunc(strings.Clone(rules), func(r rune) bool { return r == ',' })}
	switch {
	case outcome == trapped:
		j.Outcome = compiler.Trapped
	case outcome == quarantined:
		j.Outcome = compiler.Quarantined
	case outcome == failed:
		j.Outcome = compiler.Failed
	case rules != "":
		j.Outcome = compiler.Flagged
	}
	return j
}
