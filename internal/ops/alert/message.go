package alert

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gatec/internal/render"
)

// Slack takes 50 blocks, each of 3,000 characters. It also refuses a message whose blocks come to about 13,000 in all.
const (
	mostFeeds    = 20
	longestBlock = 2900
	allBlocks    = 10_000
)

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
	notices = slices.Clone(notices)
	slices.SortStableFunc(notices, func(a, b Notice) int { return strings.Compare(a.Status, b.Status) })
	var paragraphs []string
	shown, room := notices[:min(len(notices), mostFeeds)], allBlocks
	for i, notice := range shown {
		paragraph := notice.paragraph(min(room/(len(shown)-i), longestBlock))
		paragraphs, room = append(paragraphs, paragraph), room-sizeOf(paragraph)
	}
	if more := len(notices) - mostFeeds; more > 0 {
		paragraphs = append(paragraphs, "and "+render.Count(more, "more feed")+"; see gatec status")
	}
	return messageOf(notices, paragraphs)
}

// NotStarted tells of a run that ended before it reached any feed.
func NotStarted() Message {
	return messageOf([]Notice{}, []string{
		"gatec: the run failed before it reached any feed, as the spec or a setting is at fault; see its output",
	})
}

func messageOf(notices []Notice, paragraphs []string) Message {
	m := Message{Feeds: notices}
	for _, paragraph := range paragraphs {
		b := block{Type: "section"}
		b.Text.Type, b.Text.Text = "plain_text", paragraph
		m.Blocks = append(m.Blocks, b)
	}
	m.Text = strings.Join(paragraphs, "\n\n")
	return m
}

// paragraph tells of a feed within a size. The trapped values are the first to go, the least common first.
func (n Notice) paragraph(size int) string {
	text := n.text(n.Trapped)
	for shown := len(n.Trapped) - 1; shown >= 0 && sizeOf(text) > size; shown-- {
		text = n.text(n.Trapped[:shown])
	}
	for longest := size; sizeOf(text) > size; longest = longest * 9 / 10 {
		text = render.Shorten(text, longest)
	}
	return text
}

// sizeOf counts text as it is sent, which is at least as much as any server counts.
func sizeOf(text string) int {
	encoded, _ := json.Marshal(text) // Any string can be encoded.
	return len(encoded)
}

func (n Notice) text(trapped []Trapped) string {
	// Slack acts on the first three, and servers that show Text on @names and addresses.
	// The escapes of those mean the same in a spec's strings.
	inert := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
		"@", `\x40`, "://", `\x3a//`, "www.", `www\x2e`, "](", `]\x28`)
	lines := []string{"gatec: feed " + render.Safe(n.Feed)}
	if n.Batch > 0 {
		lines[0] += fmt.Sprintf(", batch %d", n.Batch)
	}
	for _, a := range n.Alerts {
		lines = append(lines, "• "+a.Message)
		if a.Kind != Trap {
			continue
		}
		for _, t := range trapped {
			lines = append(lines, fmt.Sprintf("    %s: %s", t.Values, render.Count(t.Rows, "row")))
		}
	}
	return inert.Replace(strings.Join(lines, "\n"))
}
