package alert

import (
	"io"
	"net/http"
	"net/http/httptest"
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
