package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Variable names the environment variable that holds the webhook's URL.
const Variable = "GATEC_ALERT_URL"

// Webhook is where alerts go. Its URL is a secret, so no error repeats any part of it.
type Webhook struct {
	url     *url.URL
	timeout time.Duration
}

// NewWebhook checks a URL. A message that takes longer than the timeout, with all of its tries, fails.
func NewWebhook(location string, timeout time.Duration) (*Webhook, error) {
	address, err := url.Parse(strings.TrimSpace(location))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, errors.New("the alert URL must start with https:// or http:// and name a host (it is not shown, as it is a secret)")
	}
	return &Webhook{address, timeout}, nil
}

// Send posts a message. It tries again only if the server says that it has not taken it, so none arrives twice.
func (w *Webhook) Send(ctx context.Context, message Message) error {
	const mostTries = 4
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(w.timeout)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for try := 1; ; try++ {
		err := w.post(ctx, body)
		var busy busyError
		if !errors.As(err, &busy) || try == mostTries {
			return err
		}
		if busy.wait >= time.Until(deadline) {
			return fmt.Errorf("%w, and asked for a wait of %s; a longer --alert-timeout would allow that", err, busy.wait)
		}
		select {
		case <-time.After(busy.wait):
		case <-ctx.Done():
			return err
		}
	}
}

// busyError is an answer that asks for the message again later.
type busyError struct {
	error
	wait time.Duration
}

func (w *Webhook) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url.String(), bytes.NewReader(body))
	if err != nil {
		return w.explain(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{CheckRedirect: w.mayFollow}).Do(request)
	if err != nil {
		return w.explain(err)
	}
	defer response.Body.Close()
	code, retryAfter := response.StatusCode, response.Header.Get("Retry-After")
	refusal := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	switch {
	case code/100 == 2:
		return nil
	case code/100 == 3:
		return fmt.Errorf("the server answered with a redirect (%d) that gatec does not follow; give the final URL", code)
	case code == http.StatusTooManyRequests, code == http.StatusServiceUnavailable && retryAfter != "":
		return busyError{refusal, waitOf(retryAfter)}
	default:
		return refusal
	}
}

// waitOf reads a Retry-After header, which has seconds or a date.
func waitOf(retryAfter string) time.Duration {
	if seconds, err := strconv.ParseUint(retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(retryAfter); err == nil {
		return time.Until(date).Round(time.Second)
	}
	return time.Second
}

// mayFollow allows only a redirect that stays on the server, and keeps the message.
func (w *Webhook) mayFollow(next *http.Request, earlier []*http.Request) error {
	const most = 3
	if next.URL.Scheme != w.url.Scheme || next.URL.Host != w.url.Host || next.Method != http.MethodPost || len(earlier) > most {
		return http.ErrUseLastResponse
	}
	return nil
}

// explain stands in for the errors of net/http, which quote the URL.
func (w *Webhook) explain(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the server did not answer within %s", w.timeout)
	case errors.As(err, new(*net.DNSError)):
		return errors.New("the server's name could not be looked up")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the server refused the connection")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("the server's certificate is not trusted")
	default:
		return errors.New("the connection failed")
	}
}
