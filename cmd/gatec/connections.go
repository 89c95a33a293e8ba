package main

import (
	"time"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/internal/run/connector"
)

// connectionFlags are --conn.
type connectionFlags struct{ arguments []string }

func addConnectionFlags(cmd *cobra.Command) *connectionFlags {
	flags := &connectionFlags{}
	cmd.Flags().StringArrayVar(&flags.arguments, "conn", nil, "a connection's URL, as `NAME=URL`, in place of GATEC_CONN_NAME or the spec's default (may be repeated)")
	return flags
}

func (f *connectionFlags) book(project *compiler.Project) (connector.Book, error) {
	return connector.ParseBook(f.arguments, project.Connections)
}

// defaultPatience is how long a command waits for a run that has a feed's lock.
const defaultPatience = 5 * time.Minute
