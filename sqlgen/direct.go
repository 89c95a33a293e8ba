package sqlgen

import "gatec/sqlgen/sql"

// Route is a table that some of a query's rows go to.
type Route struct {
	Inlet Inlet
	// Constants, if not empty, is a query for the inlet's last fields, which are the same in every row.
	Constants string
}

// The places of a Direct load's routes.
const (
	CleanRoute = iota
	TrappedRoute
	otherRoute
)

// Direct splits the source's rows by the target's own verdict: those that load with no flag, those that are
// trapped, and the rest, which are judged as usual. Both sides have one dialect, so the source can run the checks.
// The query's last column is the place of the row's route.
func (l *Load) Direct() (query string, routes []Route) {
	c, rows := l.as("c"), l.rows
	rows.from = sql.Derived(l.Plan.source.All().query(asItIs))
	checked, v := l.check(rows, checkContext{})
	place := sql.Case(sql.When(v.isClean(), sql.Int(CleanRoute)), sql.When(v.isTrapped(), sql.Int(TrappedRoute)), sql.Else(sql.Int(otherRoute)))
	route := func(table sql.Name, extras ...Field) Route {
		r := Route{Inlet: l.typedInlet(table, l.feed.Columns)}
		if r.Inlet.Fields = append(r.Inlet.Fields, extras...); len(extras) > 0 {
			r.Constants = sql.Select{Columns: sql.Unnamed([]sql.Value{l.facts.number, l.facts.startedAt}[:len(extras)]...)}.String()
		}
		return r
	}
	batch, since := Field{BatchColumn, intType}, Field{string(sinceColumn), timestampType}
	return sql.Select{Columns: sql.Unnamed(append(c.Cols(l.columns), place)...), From: sql.Derived(checked).As(c)}.String(),
		[]Route{CleanRoute: route(l.all, batch), TrappedRoute: route(l.trap, batch, since), otherRoute: route(l.scratchName(l.Rows().landing()))}
}
