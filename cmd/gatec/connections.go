package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
)

// connectionFlags are --conn.
type connectionFlags struct{ arguments []string }

func addConnectionFlags(cmd *cobra.Command) *connectionFlags {
	flags := &connectionFlags{}
	cmd.Flags().StringArrayVar(&flags.arguments, "conn", nil, "a connection's URL, as `NAME=URL`, in place of GATEC_CONN_NAME or the spec's default (may be repeated)")
	return flags
}

func (f *connectionFlags) book(project *compiler.Project) (address.Book, error) {
	return address.ParseBook(f.arguments, project.Connections)
}

const defaultPatience = connector.DefaultWait

// addWaitFlags gives --wait to each command that connects.
func addWaitFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if flags := cmd.Flags(); flags.Lookup("conn") != nil && flags.Lookup("wait") == nil {
			flags.Duration("wait", defaultPatience, "how long to wait for each lock")
		}
	}
}

func waitOf(cmd *cobra.Command) time.Duration {
	wait, err := cmd.Flags().GetDuration("wait")
	if err != nil {
		return defaultPatience
	}
	return wait
}

// prepareConnections comes before each command. It keeps a misplaced URL from being printed or made into a folder.
func prepareConnections(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && address.HasSecret(args[0]) {
		return errors.New("the first argument is a URL or a connection string (it is not shown, as it holds a password); " +
			"give a URL with --conn NAME=URL, or to init with --from URL")
	}
	cmd.SetContext(connector.WithPatience(cmd.Context(), connector.Patience{Limit: waitOf(cmd), Notify: func(wait connector.Wait) {
		cmd.PrintErrln(render.Safe(fmt.Sprintf("connection %s: waiting for %s", wait.Connection, wait)))
	}}))
	return nil
}
