package alert

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatec/compiler/value"
	"gatec/internal/render"
)

func TestGateValuesCannotMentionOrLink(t *testing.T) {
	cell := value.Of("<!channel> @here & <https://example.com|a> [b](//example.com)\nnext")
	message := NewMessage([]Notice{{Feed: "f", Alerts: []Alert{{Trap, "1 row"}}, Trapped: []Trapped{{render.Row{{Column: "c", Value: cell}}, 1}}}})
	for _, text := range []string{message.Text, message.Blocks[0].Text.Text} {
		if strings.ContainsAny(text, "<>@") || strings.Contains(text, "://") || strings.Contains(text, "](") || strings.Contains(text, "\nnext") ||
			!strings.Contains(text, `&lt;!channel&gt; \x40here &amp;`) {
			t.Errorf("got %s", text)
		}
	}
}

func TestMessageStaysWithinSlacksLimits(t *testing.T) {
	notices := make([]Notice, 1000)
	for i := range notices {
		notices[i] = Notice{Feed: strings.Repeat("&", 1000), Status: "ok"}
	}
	notices[999] = Notice{Feed: "broken", Status: "failed"}
	message := NewMessage(notices)
	if len(message.Blocks) > 50 || len(message.Blocks[1].Text.Text) > 3000 || !strings.HasPrefix(message.Text, "gatec: feed broken") {
		t.Errorf("got %d blocks, and %.40s", len(message.Blocks), message.Text)
	}
}

func TestEachFeedHasAShareOfSlacksTotal(t *testing.T) {
	cell := value.Of(strings.Repeat("é&", 40))
	trapped := slices.Repeat([]Trapped{{render.Row{{Column: "c", Value: cell}}, 1}}, 10)
	notice := Notice{Feed: "f", Alerts: []Alert{{Trap, "10 rows"}, {Quarantine, "the last line"}}, Trapped: trapped}
	message := NewMessage(slices.Repeat([]Notice{notice}, 30))
	if blocks, _ := json.Marshal(message.Blocks); len(blocks) > 12_000 {
		t.Errorf("the blocks have %d bytes", len(blocks))
	}
	if whole := strings.Count(message.Text, "the last line"); whole != 20 || !strings.Contains(message.Text, "and 10 more feeds") {
		t.Errorf("%d feeds have all of their alerts in %s", whole, message.Text)
	}
	if len(message.Feeds) != 30 || len(message.Feeds[29].Trapped) != 10 {
		t.Error("scripts do not get every feed and value")
	}
}

func TestTriesAgainWhenAskedTo(t *testing.T) {
	for _, c := range []struct {
		code, refusals int
		retryAfter     string
		wantPosts      int32
		wantError      string
	}{
		{429, 2, "0", 3, ""},
		{503, 1, "Mon, 01 Jan 2024 00:00:00 GMT", 2, ""},
		{429, 9, "0", 4, "429"},
		{429, 1, "3600", 1, "a longer --alert-timeout"},
		{503, 1, "", 1, "503"},
		{500, 1, "0", 1, "500"},
	} {
		var posts atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); !json.Valid(body) {
				t.Errorf("got %q", body)
			}
			if int(posts.Add(1)) <= c.refusals {
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.code)
			}
		}))
		hook, err := NewWebhook(server.URL, time.Minute)
		if err == nil {
			err = hook.Send(t.Context(), NotStarted())
		}
		server.Close()
		if posts.Load() != c.wantPosts || (err == nil) != (c.wantError == "") || err != nil && !strings.Contains(err.Error(), c.wantError) {
			t.Errorf("%+v: %d posts, and the error %v", c, posts.Load(), err)
		}
	}
}

func TestSend(t *testing.T) {
	var strays atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/secret/ok", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/secret/slow", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	mux.Handle("/secret/moved", http.RedirectHandler("/secret/ok", http.StatusPermanentRedirect))
	mux.Handle("/secret/found", http.RedirectHandler("/secret/ok", http.StatusFound))
	mux.Handle("/secret/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	server, untrusted := httptest.NewServer(mux), httptest.NewTLSServer(mux)
	defer server.Close()
	defer untrusted.Close()

	for location, want := range map[string]string{
		server.URL + "/secret/ok": "", server.URL + "/secret/moved": "",
		server.URL + "/secret/found": "redirect", server.URL + "/secret/away": "redirect", server.URL + "/secret/none": "404",
		server.URL + "/secret/slow": "did not answer", untrusted.URL + "/secret/ok": "certificate",
	} {
		timeout := time.Minute
		if strings.HasSuffix(location, "slow") {
			timeout = 50 * time.Millisecond
		}
		hook, err := NewWebhook(location, timeout)
		if err == nil {
			err = hook.Send(t.Context(), NotStarted())
		}
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "127.")) {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
	if strays.Load() > 0 {
		t.Error("a message went to another server")
	}
}
