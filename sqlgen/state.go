package sqlgen

// LastRuns is History without the discards.
func (t *Target) LastRuns(most int) string {
	return t.lastBatches(most, or(isNull("mode"), "mode <> '"+DiscardMode+"'"))
}

// LiveCount is a query for the number of live rows.
func (t *Target) LiveCount() string {
	return query{columns: []string{"COUNT(*)"}, from: t.all + " AS t", where: []string{t.isLive("t")}}.String()
}
