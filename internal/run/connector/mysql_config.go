package connector

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"gatec/internal/run/address"
)

// mysqlSettings are named as the mysql shell names them. The driver's own are not passed on: it would
// send any that it does not know to the server as SQL, and several change how values are read.
var mysqlSettings = []string{"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "socket", "connect-timeout"}

// mysqlConfig's errors repeat nothing from the URL but the paths of files.
func mysqlConfig(server *url.URL) (config *mysql.Config, isTLSByDefault bool, err error) {
	settings, err := url.ParseQuery(server.RawQuery)
	if err != nil {
		return nil, false, address.ErrMalformed
	}
	for name := range settings {
		if !slices.Contains(mysqlSettings, name) {
			return nil, false, fmt.Errorf("the URL has an unknown setting; the settings are %s", strings.Join(mysqlSettings, ", "))
		}
	}
	config = mysql.NewConfig()
	config.User, config.DBName = server.User.Username(), strings.TrimPrefix(server.Path, "/")
	config.Passwd, _ = server.User.Password()
	host := cmp.Or(server.Hostname(), "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(server.Port(), "3306"))
	if socket := settings.Get("socket"); socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	if config.Timeout = connectTimeout; settings.Has("connect-timeout") {
		if config.Timeout, err = time.ParseDuration(settings.Get("connect-timeout") + "s"); err != nil || config.Timeout <= 0 {
			return nil, false, errors.New("connect-timeout must be a number of seconds")
		}
	}
	config.MaxAllowedPacket = 0 // Ask the server.
	config.ConnectionAttributes = "program_name:gatec"
	config.Logger = &mysql.NopLogger{}
	config.MultiStatements = true
	// The driver would read any number but 0 as true.
	if err := config.Apply(mysql.TinyInt1IsBool(false)); err != nil {
		return nil, false, err
	}
	isTLSByDefault = config.Net == "tcp" && !address.IsLoopback(host) && !settings.Has("ssl-mode")
	if isTLSByDefault {
		settings.Set("ssl-mode", "verify-identity")
	}
	return config, isTLSByDefault, setMySQLTLS(config, host, settings)
}

func setMySQLTLS(config *mysql.Config, host string, settings url.Values) (err error) {
	secure := &tls.Config{ServerName: host}
	mode := "preferred"
	if settings.Has("ssl-cert") || settings.Has("ssl-key") {
		pair, err := tls.LoadX509KeyPair(settings.Get("ssl-cert"), settings.Get("ssl-key"))
		if err != nil {
			return fmt.Errorf("ssl-cert and ssl-key: %w", err)
		}
		mode, secure.Certificates = "required", []tls.Certificate{pair}
	}
	if settings.Has("ssl-ca") {
		if secure.RootCAs, err = readAuthorities(settings.Get("ssl-ca")); err != nil {
			return fmt.Errorf("ssl-ca: %w", err)
		}
		mode = "verify-identity"
	}
	if settings.Has("ssl-mode") {
		mode = strings.ReplaceAll(strings.ToLower(settings.Get("ssl-mode")), "_", "-")
	}
	switch mode {
	case "disabled":
		return nil
	case "preferred", "required":
		if settings.Has("ssl-ca") {
			return errors.New("with ssl-ca, ssl-mode must be verify-ca or verify-identity, or the certificate would not be checked")
		}
		secure.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, mode == "preferred"
	case "verify-ca":
		if !settings.Has("ssl-ca") {
			return errors.New("ssl-mode=verify-ca needs ssl-ca, or any public certificate would do")
		}
		// Go checks the chain and the host name together, or neither.
		secure.InsecureSkipVerify, secure.VerifyConnection = true, verifyChain(secure.RootCAs)
	case "verify-identity":
	default:
		return errors.New("ssl-mode must be disabled, preferred, required, verify-ca or verify-identity")
	}
	config.TLS = secure
	// PAM, LDAP and cloud tokens need the password itself, which only a server that has proved who it is may have.
	config.AllowCleartextPasswords = mode == "verify-ca" || mode == "verify-identity"
	return nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return pool, nil
}

func verifyChain(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
}
