package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"gatec/internal/render"
)

// progress draws a bar on a terminal. Elsewhere it speaks only when a run has to wait.
type progress struct {
	w          io.Writer
	isTerminal bool
	bar        *progressbar.ProgressBar
}

func newProgress(w io.Writer) *progress { return &progress{w: w, isTerminal: render.IsTerminal(w)} }

func (p *progress) Waiting(feed string) {
	fmt.Fprintf(p.w, "%s: waiting for another run to finish\n", render.Safe(feed))
}

func (p *progress) Reading(feed string, expected int64) { p.start(feed+": reading", expected, true) }

func (p *progress) Loading(feed string) { p.start(feed+": loading", 0, false) }

func (p *progress) start(description string, expected int64, counts bool) {
	if p.Finished(""); !p.isTerminal {
		return
	}
	const spinner = -1
	options := []progressbar.Option{
		progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(render.Safe(description)),
		progressbar.OptionThrottle(100 * time.Millisecond), progressbar.OptionClearOnFinish(),
	}
	if counts {
		options = append(options, progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString("rows"))
	}
	p.bar = progressbar.NewOptions64(cmp.Or(expected, spinner), options...)
}

func (p *progress) Read(rows int) {
	if p.bar != nil {
		// The last batch's count is only a guess at this one's.
		if state := p.bar.State(); state.Max > 0 && state.CurrentNum+int64(rows) >= state.Max {
			p.bar.AddMax(rows)
		}
		_ = p.bar.Add(rows)
	}
}

func (p *progress) Finished(string) {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
