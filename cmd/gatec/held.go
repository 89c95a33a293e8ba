package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/connector"
	"gatec/held"
	"gatec/render"
	"gatec/runner"
	"gatec/sqlgen"
)

func newTrapCommand() *cobra.Command {
	return newHeldCommand(sqlgen.Trap, &cobra.Command{
		Use:   "trap [path]",
		Short: "Show the rows that wait for a decision",
		Long:  "Show what each feed's trap holds, grouped by the value that stopped it.",
		Example: `  gatec trap
  gatec trap --feed invoices --rows --where country=Brazil
  gatec trap --feed invoices --where country=Atlantis --discard`,
	})
}

func newQuarantineCommand() *cobra.Command {
	return newHeldCommand(sqlgen.Quarantine, &cobra.Command{
		Use:   "quarantine [path]",
		Short: "Show the rows that broke a rule",
		Long:  "Show what each feed's quarantine holds, grouped by the rules that the rows broke.",
		Example: `  gatec quarantine
  gatec quarantine --feed invoices --rows --rule positive
  gatec quarantine --feed invoices --where id=1042 --discard`,
	})
}

// heldCommand is trap or quarantine.
type heldCommand struct {
	*cobra.Command
	place              sqlgen.Place
	flags              *sharedFlags
	where              []string
	rule               string
	rows, discard, all bool
	book               connector.Book
}

func newHeldCommand(place sqlgen.Place, cmd *cobra.Command) *cobra.Command {
	c := &heldCommand{Command: cmd, place: place, flags: addSharedFlags(cmd)}
	connections := addConnectionFlags(cmd)
	cmd.Flags().BoolVar(&c.rows, "rows", false, "list each row's key")
	cmd.Flags().StringArrayVar(&c.where, "where", nil, "only the rows with `COL=VALUE` (may be repeated)")
	if place == sqlgen.Quarantine {
		cmd.Flags().StringVar(&c.rule, "rule", "", "only the rows that broke the rule with this `name`")
	}
	cmd.Flags().BoolVar(&c.discard, "discard", false, "drop the chosen rows, and log that; a row that the source still has comes back")
	cmd.Flags().BoolVar(&c.all, "all", false, "with --discard, choose every row")
	cmd.MarkFlagsMutuallyExclusive("rows", "discard")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		project, feeds, err := c.flags.loadCompiled(cmd, pathOf(args))
		if err != nil {
			return err
		}
		if c.book, err = connections.book(project); err != nil {
			return err
		}
		return c.runOn(feeds)
	}
	return cmd
}

func (c *heldCommand) runOn(feeds []*compiler.Feed) error {
	if (c.discard || len(c.where) > 0) && len(feeds) != 1 {
		return errors.New("--discard and --where work on one feed; name it with --feed")
	}
	if c.discard && len(c.where) == 0 && c.rule == "" && !c.all {
		return errors.New("--discard needs to know which rows: choose some with --where, or all with --all")
	}
	listings := []held.Listing{}
	var errs []error
	for _, feed := range feeds {
		listing, err := c.list(c.Context(), feed)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", feed.Name, err))
			continue
		}
		if listings = append(listings, listing); !c.flags.wantsJSON() {
			errs = append(errs, listing.Write(c.OutOrStdout()))
		}
	}
	if c.flags.wantsJSON() {
		errs = append(errs, render.JSON(c.OutOrStdout(), map[string][]held.Listing{"feeds": listings}))
	}
	return errors.Join(errs...)
}

func (c *heldCommand) list(ctx context.Context, feed *compiler.Feed) (listing held.Listing, err error) {
	listing = held.Listing{Feed: feed.Name, Place: c.place, Groups: []held.Group{}}
	choice := sqlgen.Choice{Rule: c.rule}
	if choice.Values, err = parseCells(feed, c.where); err != nil {
		return listing, err
	}
	target, err := runner.OpenTarget(ctx, feed, c.book)
	if errors.Is(err, runner.ErrNeverRun) && !c.discard {
		listing.NeverRun = true
		return listing, nil
	} else if err != nil {
		return listing, err
	}
	defer func() { err = errors.Join(err, target.DB.Close()) }()
	if c.discard {
		if err := target.Lock(ctx, defaultPatience, func() { newProgress(c.ErrOrStderr()).Waiting(feed.Name) }); err != nil {
			return listing, err
		}
		return held.Discard(ctx, target, c.place, choice)
	}
	return held.List(ctx, target, c.place, choice, c.rows)
}
