package alert

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/internal/ops/held"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// Notice is what a webhook is told of one feed. It has counts and gate values, and no other data from rows.
type Notice struct {
	Feed   string           `json:"feed"`
	Batch  int64            `json:"batch"`
	Status string           `json:"status"`
	Counts map[string]int64 `json:"counts,omitempty"`
	Alerts []Alert          `json:"alerts"`
	// Trapped has the most common values in the trap.
	Trapped []Trapped `json:"trapped,omitempty"`
	// Violations counts the rows that broke each rule.
	Violations map[string]int64 `json:"violations,omitempty"`
}

// Trapped is the rows in the trap that have the same gate values.
type Trapped struct {
	Values render.Row `json:"values"`
	Rows   int64      `json:"rows"`
}

// NoticeOf describes a run. It has no Alerts if nothing needs a person.
func NoticeOf(ctx context.Context, feed *compiler.Feed, result store.Result, book connector.Book) Notice {
	notice := Notice{Feed: feed.Name, Batch: result.Number, Status: result.Status}
	if result.Err != nil {
		notice.Alerts = []Alert{{Failure, explainFailure(feed, result.Error)}}
		return notice
	}
	notice.Alerts, notice.Violations = For(feed, result.Batch), result.Violations
	notice.Counts = map[string]int64{"in_trap": result.InTrap, "in_quarantine": result.InQuarantine}
	for _, part := range result.Parts() {
		notice.Counts[part.Name] = part.Count
	}
	if result.InTrap > 0 {
		notice.Trapped = trappedValues(ctx, feed, book)
	}
	return notice
}

// explainFailure repeats nothing of the error, which may name a key or quote a row.
func explainFailure(feed *compiler.Feed, cause string) string {
	const rest = "; see the run's output or gatec status"
	if strings.HasPrefix(cause, sqlgen.GuardError) {
		return "the run failed, because it would retire more rows than the guard allows" + rest
	}
	for _, rule := range feed.Rules {
		if strings.HasPrefix(cause, "rule "+rule.Name+" fails ") {
			return "the run failed on rule " + rule.Name + rest
		}
	}
	return "the run failed" + rest
}

// trappedValues gives none if the target cannot be read, as the counts alone are still worth sending.
func trappedValues(ctx context.Context, feed *compiler.Feed, book connector.Book) (values []Trapped) {
	const most, longest = 10, 100
	target, err := store.OpenTarget(ctx, feed, book)
	if err != nil {
		return nil
	}
	defer target.DB.Close()
	listing, err := held.List(ctx, target, sqlgen.Trap, sqlgen.Choice{})
	if err != nil {
		return nil
	}
	for _, group := range listing.Groups[:min(len(listing.Groups), most)] {
		for i := range group.Values {
			group.Values[i].Value.Text = render.Shorten(group.Values[i].Value.Text, longest)
		}
		if len(group.Values) > 0 {
			values = append(values, Trapped{group.Values, group.Rows})
		}
	}
	return values
}

// Message is the body of a webhook. Slack shows Blocks, other chat servers show Text, and scripts read Feeds.
type Message struct {
	Text   string   `json:"text"`
	Blocks []block  `json:"blocks"`
	Feeds  []Notice `json:"feeds"`
	// These stay false.
	Markdown    bool `json:"mrkdwn"`
	UnfurlLinks bool `json:"unfurl_links"`
}

// block is a section of plain text, in which Slack finds no links, mentions or formatting.
type block struct {
	Type string `json:"type"`
	Text struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"text"`
}

// NewMessage tells of some feeds, the failed ones first.
func NewMessage(notices []Notice) Message {
	const mostFeeds = 20 // Slack takes 50 blocks.
	notices = slices.Clone(notices)
	slices.SortStableFunc(notices, func(a, b Notice) int { return strings.Compare(a.Status, b.Status) })
	var paragraphs []string
	for _, notice := range notices[:min(len(notices), mostFeeds)] {
		paragraphs = append(paragraphs, notice.paragraph())
	}
	if more := len(notices) - mostFeeds; more > 0 {
		paragraphs = append(paragraphs, "and "+render.Count(more, "more feed")+"; see gatec status")
	}
	return messageOf(notices, paragraphs)
}

// NotStarted tells of a run that ended before it reached any feed.
func NotStarted() Message {
	return messageOf([]Notice{}, []string{"gatec: the run failed before it reached any feed, as the spec or a setting is at fault; see its output"})
}

func messageOf(notices []Notice, paragraphs []string) Message {
	const longestBlock = 2900 // Slack takes 3,000 characters.
	m := Message{Feeds: notices}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	for i, paragraph := range paragraphs {
		paragraphs[i] = render.Shorten(escape.Replace(paragraph), longestBlock)
		b := block{Type: "section"}
		b.Text.Type, b.Text.Text = "plain_text", paragraphs[i]
		m.Blocks = append(m.Blocks, b)
	}
	m.Text = strings.Join(paragraphs, "\n\n")
	return m
}

func (n Notice) paragraph() string {
	// Servers that show Text act on @names and addresses. These escapes mean the same in a spec's strings.
	inert := strings.NewReplacer("@", `\x40`, "://", `\x3a//`, "www.", `www\x2e`, "](", `]\x28`)
	lines := []string{"gatec: feed " + render.Safe(n.Feed)}
	if n.Batch > 0 {
		lines[0] += fmt.Sprintf(", batch %d", n.Batch)
	}
	for _, a := range n.Alerts {
		lines = append(lines, "• "+a.Message)
		for _, t := range n.Trapped {
			if a.Kind == Trap {
				lines = append(lines, fmt.Sprintf("    %s: %s", t.Values, render.Count(t.Rows, "row")))
			}
		}
	}
	return inert.Replace(strings.Join(lines, "\n"))
}
