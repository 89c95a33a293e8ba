package connector

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/microsoft/go-mssqldb/msdsn"

	"gatec/internal/run/address"
)

// sqlserverTLSSettings are named as Microsoft's drivers name them.
var sqlserverTLSSettings = []string{"encrypt", "trustservercertificate", "certificate", "hostnameincertificate"}

// sqlserverSettings leave out those of the driver that log values or change how they are read.
var sqlserverSettings = append([]string{"instance", "applicationintent", "multisubnetfailover", "connect-timeout"}, sqlserverTLSSettings...)

// sqlserverConfig's errors hold no part of the password, which the driver's parser never sees.
func sqlserverConfig(server *url.URL) (config msdsn.Config, isTLSByDefault bool, err error) {
	given, err := url.ParseQuery(server.RawQuery)
	if err != nil {
		return config, false, address.ErrMalformed
	}
	settings := url.Values{}
	for name, values := range given {
		if !slices.Contains(sqlserverSettings, strings.ToLower(name)) {
			return config, false, fmt.Errorf("the URL has an unknown setting; the database is its path, as in sqlserver://HOST/DATABASE, "+
				"and the settings are %s", strings.Join(sqlserverSettings, ", "))
		}
		settings.Set(strings.ToLower(name), values[len(values)-1])
	}
	timeout := connectTimeout
	if settings.Has("connect-timeout") {
		seconds, err := strconv.Atoi(settings.Get("connect-timeout"))
		if err != nil || seconds <= 0 {
			return config, false, errors.New("connect-timeout must be a number of seconds")
		}
		timeout = time.Duration(seconds) * time.Second
	}
	host, instance := cmp.Or(server.Hostname(), "localhost"), settings.Get("instance")
	settings.Del("connect-timeout")
	settings.Del("instance")
	settings.Set("database", strings.TrimPrefix(server.Path, "/"))
	switch {
	case settings.Has("encrypt"):
	case address.IsLoopback(host) && !slices.ContainsFunc(sqlserverTLSSettings, settings.Has):
		settings.Set("encrypt", "disable")
	default:
		settings.Set("encrypt", "true")
		isTLSByDefault = !settings.Has("trustservercertificate")
	}
	place := url.URL{Scheme: "sqlserver", Host: net.JoinHostPort(host, cmp.Or(server.Port(), "1433")), RawQuery: settings.Encode()}
	config, err = msdsn.Parse(place.String())
	if err != nil {
		return config, false, err
	}
	if instance != "" && server.Port() == "" {
		config.Instance, config.Port = instance, 0
	}
	config.User, config.AppName, config.DialTimeout, config.DisableRetry = server.User.Username(), "gatec", timeout, true
	config.Password, _ = server.User.Password()
	return config, isTLSByDefault, nil
}
