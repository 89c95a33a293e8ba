package store

// Result is how a feed's run ended.
type Result struct {
	Batch
	Files
	DryRun bool `json:"dry_run,omitempty"`
	// Late is set when the batch missed the feed's SLA.
	Late bool `json:"late"`
	// Notices say what the run did that its counts do not show.
	Notices []string `json:"notices,omitempty"`
	// LogProblem says why every row was read although the feed has `from log`, if a person must see to that.
	LogProblem string `json:"log_problem,omitempty"`
	// FollowsLog is set if the next run can expect its changes from the log.
	FollowsLog bool `json:"-"`
	// IsEmpty is set for a watched batch that changed nothing, and that the log does not have.
	IsEmpty bool `json:"-"`
	// Err is nil if the batch committed, or would have.
	Err error `json:"-"`
}
