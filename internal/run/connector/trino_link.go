package connector

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"gatec/internal/run/address"
)

// trinoSettings are the driver's parameters that a URL may have, beside SSL. The first ones call for TLS.
var trinoSettings = []string{
	"SSLCertPath", "SSLVerification", "SSLClientCertPath", "SSLClientKeyPath", "accessToken", "extra_credentials",
	"session_properties", "clientTags", "roles",
}

const (
	trinoSecureSettings = 6
	trinoDefaultUser    = "gatec"
)

// isTrinoTLSByDefault holds for a server on another machine, unless the URL names a mode.
func isTrinoTLSByDefault(server *url.URL) bool {
	for name := range server.Query() {
		if strings.EqualFold(name, "SSL") || strings.EqualFold(name, "SSLVerification") {
			return false
		}
	}
	return !address.IsLoopback(server.Hostname())
}

// trinoConfig reads a URL. Its errors repeat no part of it.
func trinoConfig(server *url.URL) (*trino.Config, *trinoLink, error) {
	endpoint, err := trinoEndpoint(server)
	if err != nil {
		return nil, nil, err
	}
	config, err := trino.ParseDSN(endpoint.String())
	if err != nil {
		return nil, nil, errors.New("the URL has a bad setting, or more than a catalog and a schema in its path")
	}
	link := &trinoLink{transport: http.DefaultTransport.(*http.Transport).Clone(), isSecure: endpoint.Scheme == "https", source: trinoIdleSource}
	if link.isSecure {
		if link.transport.TLSClientConfig, err = config.TLSConfig(); err != nil {
			return nil, nil, err
		}
	}
	if secure := link.transport.TLSClientConfig; strings.EqualFold(config.SSLVerification, "CA") && secure.RootCAs == nil {
		return nil, nil, errors.New("SSLVerification=CA needs SSLCertPath, or any public certificate would do")
	}
	config.SSLCertPath, config.SSLVerification, config.SSLClientCertPath, config.SSLClientKeyPath = "", "", "", ""
	// The driver's own limit on a statement is ten hours.
	noLimit := 100 * 24 * time.Hour
	config.HTTPClient, config.TimeZone, config.QueryTimeout = &http.Client{Transport: link}, "UTC", &noLimit
	return config, link, nil
}

func trinoEndpoint(server *url.URL) (*url.URL, error) {
	given, err := url.ParseQuery(server.RawQuery)
	if err != nil {
		return nil, address.ErrMalformed
	}
	_, needsTLS := server.User.Password()
	usesTLS, settings := server.Port() == "443" || isTrinoTLSByDefault(server), url.Values{}
	var ssl []string
	for name, values := range given {
		switch i := slices.IndexFunc(trinoSettings, func(known string) bool { return strings.EqualFold(known, name) }); {
		case i >= 0:
			settings[trinoSettings[i]], needsTLS = values, needsTLS || i < trinoSecureSettings
		case strings.EqualFold(name, "SSL"):
			ssl = values
		default:
			// One that is passed over, such as sslmode, would leave rows unencrypted without a word.
			return nil, errors.New("the URL has an unknown setting; the settings are SSL, " + strings.Join(trinoSettings, ", "))
		}
	}
	if usesTLS = usesTLS || needsTLS; ssl != nil {
		if usesTLS, err = strconv.ParseBool(ssl[0]); err != nil {
			return nil, errors.New("SSL must be true or false")
		}
	}
	if needsTLS && !usesTLS {
		return nil, errors.New("a password, token or certificate needs TLS; take SSL=false out of the URL")
	}
	if server.Hostname() == "" {
		return nil, errors.New("the URL needs a host, as in trino://user@host:8080/catalog/schema")
	}
	scheme, port := "http", "8080"
	if usesTLS {
		scheme, port = "https", "443"
	}
	return &url.URL{
		Scheme: scheme, User: cmp.Or(server.User, url.User(trinoDefaultUser)), Host: net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), port)),
		Path: strings.TrimSuffix(server.Path, "/"), RawQuery: settings.Encode(),
	}, nil
}

const trinoIdleSource = "gatec"

// trinoLink carries a session's requests. It gives them the session's source and transaction, and notes when
// the server last heard from the session.
type trinoLink struct {
	transport *http.Transport
	isSecure  bool

	mutex               sync.Mutex
	source, transaction string
	// heard is when the last request was sent that got an answer. It has no monotonic reading, as that stops while a machine sleeps.
	heard time.Time
	// silence is the longest that the server may have gone without a request.
	silence time.Duration
}

func (l *trinoLink) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.isSecure && request.URL.Scheme != "https" {
		// The server names the address of each further request.
		return nil, errors.New("the server asked to go on without TLS; behind a proxy, it needs http-server.process-forwarded=true")
	}
	request = request.Clone(request.Context())
	// Without this header the server sends rows itself, and does not spool them. The driver would hold ten
	// segments at once, fetch them from other hosts, and take a missing one for the end of the rows.
	request.Header.Del("X-Trino-Query-Data-Encoding")
	l.mutex.Lock()
	request.Header.Set("X-Trino-Source", l.source)
	request.Header.Set("X-Trino-Transaction-Id", cmp.Or(l.transaction, "NONE"))
	l.mutex.Unlock()
	sent := time.Now().Round(0)
	response, err := l.transport.RoundTrip(request)
	if err != nil && !l.hasAnswered() {
		// The driver would keep trying a wrong address for two minutes if it knew the kind of error.
		return nil, errors.New(err.Error())
	} else if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.transaction = cmp.Or(response.Header.Get("X-Trino-Started-Transaction-Id"), l.transaction); response.Header.Get("X-Trino-Clear-Transaction-Id") != "" {
		l.transaction = ""
	}
	if l.silence = max(l.silence, time.Since(l.heard)); sent.After(l.heard) {
		l.heard = sent
	}
	return response, nil
}

func (l *trinoLink) hasAnswered() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return !l.heard.IsZero()
}

func (l *trinoLink) inTransaction() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.transaction != ""
}

func (l *trinoLink) setSource(source string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.source, l.silence = source, 0
}

// takeSilence returns the longest silence since it was last called.
func (l *trinoLink) takeSilence() time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	silence := max(l.silence, time.Since(l.heard))
	l.silence = 0
	return silence
}

// isQuiet reports whether the session has a claim or a transaction to keep alive, and has sent nothing for so long.
func (l *trinoLink) isQuiet(length time.Duration) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return (l.source != trinoIdleSource || l.transaction != "") && time.Since(l.heard) > length
}
