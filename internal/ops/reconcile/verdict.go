package reconcile

// judgeKey sets aside the rows of a key that rightly have no equal, as the load would have left them.
// Whatever is then left over is a fault.
func (j *judge) judgeKey() {
	k := &j.key
	defer func() { *k = keyState{} }()
	isGone := !k.isSent && !k.isExcluded
	outranks := func(a, b leftover) bool { return a.rows > 0 && b.rows > 0 && j.isNewer(a.modified, b.modified) }
	setAside := func(left *leftover, side *ledger, count *int64) {
		*count += left.rows
		side.tally.merge(left.tally, -1)
		*left = leftover{}
	}

	// A journal with markers may have lost the held version, and still send an older one.
	heldIsNewest := j.feed.DeletedWhen != nil && (outranks(k.held, k.source) || outranks(k.held, k.marker))
	if heldIsNewest {
		setAside(&k.source, j.source, &j.superseded)
		k.marker = leftover{}
	}
	if heldIsNewest || isGone && !k.held.mustGo {
		setAside(&k.held, j.target, &j.kept)
	}
	if k.misplaced == "" && k.held.rows == 0 && k.source.rows <= 1 &&
		(outranks(k.live, k.source) || outranks(k.retired, k.source) || outranks(k.live, k.marker)) {
		j.noteStale()
		return
	}
	switch {
	case k.isHeld && (k.isSent || isGone):
		setAside(&k.live, j.target, &j.held)
	case isGone && !k.live.mustGo:
		setAside(&k.live, j.target, &j.kept)
	}
	k.kind = k.verdict()
	if k.kind != "" {
		k.show(k.source, k.held, k.live)
		j.faults.add(k.fault)
	}
}

func (k *keyState) verdict() Kind {
	isStored := k.live.rows+k.held.rows > 0
	switch {
	case k.source.rows > 0 && isStored:
		return Changed
	case k.source.rows > 0:
		return Missing
	case k.isExcluded && !k.isSent && (isStored || k.misplaced != ""):
		return Excluded
	case k.marker.rows > 0 && isStored:
		return Deleted
	case isStored:
		return Extra
	default:
		return k.misplaced
	}
}

func (j *judge) noteStale() {
	k := &j.key
	j.staleSource.merge(k.source.tally, 1)
	j.staleTarget.merge(k.live.tally, 1)
	j.staleMarkers += k.marker.rows
	k.kind = Older
	k.show(k.source, k.live, k.retired)
	j.stale.add(k.fault)
}

// conclude fills in a report's figures, and returns the faults to list. An edit on the target can look
// like a stale row, so more of those than the last batch counted are all faults.
func (j *judge) conclude(report *Report, loggedStale int64) []fault {
	source, target := j.source, j.target
	counts := &report.Source
	report.Target = TargetCounts{
		Live: target.counts[live], Trapped: target.counts[trapped], Quarantined: target.counts[quarantined],
		Kept: j.kept, Held: j.held,
	}
	counts.Excluded, counts.Markers = source.counts[excluded], source.counts[marker]-j.heldMarkers
	counts.Live = target.counts[live] - j.unmatched[live]
	counts.Trapped = target.counts[trapped] - j.unmatched[trapped]
	counts.Quarantined = target.counts[quarantined] - j.unmatched[quarantined]
	counts.Superseded = j.superseded + counts.Rows - source.counts[atSource] - source.counts[marker] - source.counts[excluded]
	if stale := j.stale.kinds[Older]; stale <= loggedStale {
		counts.Stale, counts.Markers = j.staleSource.rows+j.staleMarkers, counts.Markers-j.staleMarkers
		report.Target.Newer = j.staleTarget.rows
		source.tally.merge(j.staleSource, -1)
		target.tally.merge(j.staleTarget, -1)
	} else {
		j.faults.kinds[Older] = stale
		for _, f := range j.stale.first {
			j.faults.keep(f)
		}
	}
	counts.Unaccounted = counts.Rows - counts.Excluded - counts.Live - counts.Trapped - counts.Quarantined -
		counts.Stale - counts.Superseded - counts.Markers
	report.Measures, report.Kinds = j.measures(source.tally, target.tally), j.faults.kinds
	for _, keys := range report.Kinds {
		report.Differing += keys
	}
	return j.faults.first
}
