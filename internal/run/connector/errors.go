package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// Error is a failure of a database, or of the way to it.
type Error struct {
	// Connection is the name in the spec. Detail has the user or the file.
	Connection, Detail string
	Err                error
}

func (e *Error) Error() string {
	if e.Connection == "" {
		return fmt.Sprintf("%s: %v", e.Detail, e.Err)
	}
	return fmt.Sprintf("connection %s (%s): %v", e.Connection, e.Detail, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// blame names the session in an error of its own. Once the context has ended, that is the cause of any error.
func (i *identity) blame(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ended := ctx.Err(); ended != nil {
		return ended
	}
	if _, isBlamed := errors.AsType[*Error](err); isBlamed {
		return err
	}
	detail := i.address.String()
	if i.user != "" {
		detail = "user " + i.user
	}
	return &Error{Connection: i.address.Name, Detail: detail, Err: err}
}

// quotingError is a server's message that may quote a cell, as that of a failed cast in a view does.
type quotingError struct {
	error
	// code says what went wrong, in words that the server did not choose.
	code string
}

func (e quotingError) Unwrap() error { return e.error }

func (e quotingError) Redacted() string {
	return e.code + "; the server's message may quote a value, so only the run's own output has it"
}

// Redacted is an error's text as it may be stored at a target or sent in an alert: with the place and the
// cause, and no cell. An error in the chain that has a method Redacted() string is replaced by that text.
func Redacted(err error) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // Each link of the chain is visited in turn.
	case nil:
		return ""
	case interface{ Redacted() string }:
		return err.Redacted()
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes {
		if cause == nil {
			continue
		}
		whole, safe := cause.Error(), Redacted(cause)
		if safe != whole && !strings.Contains(text, whole) {
			return safe // The wrapper has reworded its cause, and may have kept the cell.
		}
		text = strings.ReplaceAll(text, whole, safe)
	}
	return text
}

// sqlStates has the meaning of each class of SQLSTATE, and of the codes that a value most often causes.
func sqlStates() map[string]string {
	return map[string]string{
		"0A": "a feature is not supported", "21": "a subquery gave more than one row", "22": "a value is not valid",
		"23": "a constraint is broken", "2F": "a function failed", "38": "a function failed", "39": "a function failed",
		"3F": "a schema does not exist", "42": "a statement or a name is not valid", "44": "a view's check failed",
		"45": "a function or trigger raised an error", "P0": "a function or trigger raised an error",
		"HV": "a foreign table failed", "XX": "the server has an internal error",
		"22001": "a string is too long", "22003": "a number is out of range", "22007": "a value is not in the form of its type",
		"22008": "a date or time is out of range", "22012": "division by zero", "22021": "text is not valid in its encoding",
		"22P02": "a value is not in the form of its type", "22P05": "an encoding lacks a character",
		"23502": "a null is not allowed", "23505": "a unique key is repeated",
	}
}

func describeSQLState(state string) string {
	meanings := sqlStates()
	return cmp.Or(meanings[state], meanings[sqlStateClass(state)], "a statement failed") + " (SQLSTATE " + state + ")"
}

func sqlStateClass(state string) string { return state[:min(len(state), 2)] }

// visitor tells the errors of a caller's function from those of the session, which are blamed on it.
type visitor struct {
	visit func(Row) error
	err   error
}

func (v *visitor) take(row Row) error {
	v.err = v.visit(row)
	return v.err
}

// explainTLS adds the way out to a failure of the TLS that gatec chose by default.
func explainTLS(err error, trust, mode string) error {
	text := strings.ToLower(err.Error())
	if !strings.Contains(text, "tls") && !strings.Contains(text, "https") && !strings.Contains(text, "x509") {
		return err
	}
	return fmt.Errorf("%w; a server on another machine needs TLS with a certificate for its name, unless the URL names a mode: "+
		"add %s=FILE to trust its authority, or %s", err, trust, mode)
}
