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
	// Err is nil if the batch committed, or would have.
	Err error `json:"-"`
}
