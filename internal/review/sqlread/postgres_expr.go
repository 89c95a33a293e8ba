package sqlread

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

func (p postgres) optional(node *ast.Node) *Expr {
	if node == nil {
		return nil
	}
	return p.expr(node)
}

func (p postgres) exprs(nodes []*ast.Node) []*Expr { return each(nodes, p.expr) }

func (p postgres) expr(node *ast.Node) *Expr {
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		fields := n.ColumnRef.Fields
		if fields[len(fields)-1].GetAStar() != nil {
			return p.unknown(int(n.ColumnRef.Location), "a whole row")
		}
		return p.column(int(n.ColumnRef.Location), words(fields))
	case *ast.Node_AConst:
		return p.constant(n.AConst)
	case *ast.Node_BoolExpr:
		args := p.exprs(n.BoolExpr.Args)
		switch n.BoolExpr.Boolop {
		case ast.BoolExprType_AND_EXPR:
			return p.node(And, nowhere, "", args...)
		case ast.BoolExprType_OR_EXPR:
			return p.node(Or, nowhere, "", args...)
		default:
			return p.node(Not, int(n.BoolExpr.Location), "", args...)
		}
	case *ast.Node_AExpr:
		return p.operation(n.AExpr)
	case *ast.Node_NullTest:
		return p.not(n.NullTest.Nulltesttype == ast.NullTestType_IS_NOT_NULL,
			p.node(IsNull, int(n.NullTest.Location), "", p.expr(n.NullTest.Arg)))
	case *ast.Node_BooleanTest:
		return p.booleanTest(n.BooleanTest)
	case *ast.Node_CaseExpr:
		var pairs []*Expr
		for _, when := range n.CaseExpr.Args {
			pairs = append(pairs, p.expr(when.GetCaseWhen().Expr), p.expr(when.GetCaseWhen().Result))
		}
		return p.choice(int(n.CaseExpr.Location), p.optional(n.CaseExpr.Arg), pairs, p.optional(n.CaseExpr.Defresult))
	case *ast.Node_CoalesceExpr:
		return p.node(Coalesce, int(n.CoalesceExpr.Location), "", p.exprs(n.CoalesceExpr.Args)...)
	case *ast.Node_TypeCast:
		return p.typed(p.expr(n.TypeCast.Arg), n.TypeCast)
	case *ast.Node_CollateClause:
		name := words(n.CollateClause.Collname)
		return p.node(Collate, int(n.CollateClause.Location), name[len(name)-1], p.expr(n.CollateClause.Arg))
	case *ast.Node_FuncCall:
		return p.function(n.FuncCall)
	case *ast.Node_SubLink:
		if n.SubLink.Testexpr != nil {
			return p.unknown(int(n.SubLink.Location), aSubquery, p.expr(n.SubLink.Testexpr))
		}
		return p.unknown(int(n.SubLink.Location), aSubquery)
	case *ast.Node_ParamRef:
		return p.unknown(int(n.ParamRef.Location), aParameter)
	case *ast.Node_SqlvalueFunction:
		at := int(n.SqlvalueFunction.Location)
		return p.unknownCall(at, strings.ToLower(p.at(at).Text()), nil)
	}
	return p.unknown(firstLocation(node), otherTerm)
}

// firstLocation returns where a node of any kind starts.
func firstLocation(root *ast.Node) int {
	first := nowhere
	walkNodes(root, func(node any) bool {
		if located, ok := node.(interface{ GetLocation() int32 }); ok {
			if at := int(located.GetLocation()); at > 0 && (first == nowhere || at < first) {
				first = at
			}
		}
		return true
	})
	return first
}

func (p postgres) constant(n *ast.A_Const) *Expr {
	at := int(n.Location)
	switch v := n.Val.(type) {
	case *ast.A_Const_Sval:
		return p.leaf(String, at, v.Sval.GetSval())
	case *ast.A_Const_Ival:
		return p.number(at, strconv.Itoa(int(v.Ival.GetIval())))
	case *ast.A_Const_Fval:
		return p.number(at, v.Fval.GetFval())
	case *ast.A_Const_Boolval:
		return p.boolean(at, v.Boolval.GetBoolval())
	}
	if n.Isnull {
		return p.node(Null, at, "")
	}
	return p.unknown(at, "a bit string")
}

func (p postgres) booleanTest(n *ast.BooleanTest) *Expr {
	at, subject := int(n.Location), p.expr(n.Arg)
	switch kind := n.Booltesttype; kind {
	case ast.BoolTestType_IS_TRUE, ast.BoolTestType_IS_NOT_TRUE:
		return p.not(kind == ast.BoolTestType_IS_NOT_TRUE, p.node(IsTrue, at, "", subject))
	case ast.BoolTestType_IS_FALSE, ast.BoolTestType_IS_NOT_FALSE:
		return p.not(kind == ast.BoolTestType_IS_NOT_FALSE, p.node(IsTrue, at, "", p.not(true, subject)))
	default:
		return p.not(kind == ast.BoolTestType_IS_NOT_UNKNOWN, p.node(IsNull, at, "", subject))
	}
}

func (p postgres) operation(n *ast.A_Expr) *Expr {
	at, operator := int(n.Location), strings.TrimPrefix(strings.Join(words(n.Name), "."), "pg_catalog.")
	if n.Lexpr == nil {
		if operator == "-" {
			return p.minus(at, p.expr(n.Rexpr))
		}
		return p.unknown(at, "the operator "+operator, p.expr(n.Rexpr))
	}
	left := p.expr(n.Lexpr)
	switch kind := n.Kind; kind {
	case ast.A_Expr_Kind_AEXPR_OP, ast.A_Expr_Kind_AEXPR_LIKE, ast.A_Expr_Kind_AEXPR_ILIKE:
		pattern, escape := n.Rexpr, p.dialect.likeEscape
		if call := pattern.GetFuncCall(); call != nil && functionName(call) == "like_escape" && len(call.Args) == 2 &&
			call.Args[1].GetAConst().GetSval() != nil {
			pattern, escape = call.Args[0], call.Args[1].GetAConst().GetSval().GetSval()
		}
		return p.binary(at, operator, left, p.expr(pattern), escape)
	case ast.A_Expr_Kind_AEXPR_IN:
		return p.not(operator == "<>", p.node(In, at, "", append([]*Expr{left}, p.exprs(n.Rexpr.GetList().GetItems())...)...))
	case ast.A_Expr_Kind_AEXPR_OP_ANY, ast.A_Expr_Kind_AEXPR_OP_ALL:
		return p.quantified(at, operator, kind == ast.A_Expr_Kind_AEXPR_OP_ALL, left, n.Rexpr)
	case ast.A_Expr_Kind_AEXPR_DISTINCT, ast.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return p.not(kind == ast.A_Expr_Kind_AEXPR_DISTINCT, p.node(Same, at, "", left, p.expr(n.Rexpr)))
	case ast.A_Expr_Kind_AEXPR_NULLIF:
		return p.nullIf(at, left, p.expr(n.Rexpr))
	case ast.A_Expr_Kind_AEXPR_BETWEEN, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		ends := p.exprs(n.Rexpr.GetList().GetItems())
		return p.not(kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN, p.between(left, ends[0], ends[1]))
	case ast.A_Expr_Kind_AEXPR_BETWEEN_SYM, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		ends := p.exprs(n.Rexpr.GetList().GetItems())
		either := p.node(Or, at, "", p.between(left, ends[0], ends[1]), p.between(left, ends[1], ends[0]))
		return p.not(kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM, either)
	default:
		return p.unknown(at, "a regular expression", left)
	}
}

func (p postgres) binary(at int, operator string, left, right *Expr, escape string) *Expr {
	switch operator {
	case "=", "<>", "<", "<=", ">", ">=":
		return p.node(Compare, at, operator, left, right)
	case "==":
		if p.dialect.Name == "sqlite" || p.dialect.Name == "duckdb" {
			return p.node(Compare, at, "=", left, right)
		}
	case "~~", "!~~":
		return p.not(operator[0] == '!', p.node(Like, at, escape, left, right))
	case "~~*", "!~~*":
		return p.not(operator[0] == '!', p.node(ILike, at, escape, left, right))
	case "+", "-", "*":
		return p.node(Call, at, operator, left, right)
	case "||":
		return p.node(Call, at, Concat, left, right)
	case "~", "~*", "!~", "!~*":
		return p.unknown(at, "a regular expression", left, right)
	}
	return p.unknown(at, "the operator "+operator, left, right)
}

// quantified reads ANY or ALL over an array that is written out, which is how a view keeps IN.
func (p postgres) quantified(at int, operator string, isAll bool, subject *Expr, array *ast.Node) *Expr {
	elements := p.elements(array)
	switch {
	case len(elements) == 0:
		return p.unknown(at, "an array that is not written out", subject)
	case operator == "=" && !isAll, operator == "<>" && isAll:
		return p.not(isAll, p.node(In, at, "", append([]*Expr{subject}, elements...)...))
	}
	tests := each(elements, func(element *Expr) *Expr { return p.binary(at, operator, subject, element, p.dialect.likeEscape) })
	if isAll {
		return p.node(And, at, "", tests...)
	}
	return p.node(Or, at, "", tests...)
}

func (p postgres) elements(array *ast.Node) []*Expr {
	if cast := array.GetTypeCast(); cast != nil {
		return each(p.elements(cast.Arg), func(element *Expr) *Expr { return p.convert(element, cast) })
	}
	if array.GetAConst() == nil {
		return p.exprs(array.GetAArrayExpr().GetElements())
	}
	literal := p.constant(array.GetAConst())
	items, isOpened := strings.CutPrefix(literal.Text, "{")
	items, isClosed := strings.CutSuffix(items, "}")
	if literal.Op != String || !isOpened || !isClosed || items == "" || strings.ContainsAny(items, "{}\"\\") {
		return nil
	}
	return each(strings.Split(items, ","), func(item string) *Expr {
		item = strings.Trim(item, " \t\r\n")
		if strings.EqualFold(item, "null") {
			return p.node(Null, literal.Start, "")
		}
		return p.node(String, literal.Start, item)
	})
}

func (p postgres) typed(e *Expr, cast *ast.TypeCast) *Expr {
	if len(cast.TypeName.ArrayBounds) > 0 {
		return p.unknown(int(cast.Location), "an array", e)
	}
	return p.convert(e, cast)
}

// otherBuiltInTypes may change a string that is cast to them, which an enum never does.
const otherBuiltInTypes = `bit varbit bytea char citext cidr float4 float8 inet interval json jsonb macaddr money name oid
regclass time timetz uuid xml`

func (p postgres) convert(e *Expr, cast *ast.TypeCast) *Expr {
	at, path := int(cast.TypeName.Location), words(cast.TypeName.Names)
	name := path[len(path)-1]
	sizes := each(cast.TypeName.Typmods, func(n *ast.Node) int { return int(n.GetAConst().GetIval().GetIval()) })
	to := ""
	switch name {
	case "text", "varchar":
		to = TextType
	case "bpchar":
		to = PaddedType
	case "int2", "int4", "int8":
		to = IntType
	case "numeric":
		// Other engines give a bare DECIMAL a scale of their own.
		if len(sizes) > 0 || p.dialect.Name == "postgres" {
			to = DecimalType
		}
	case "bool":
		to = BoolType
	case "date":
		to = DateType
	case "timestamp":
		to = TimestampType
	case "timestamptz":
		to = InstantType
	default:
		if !listHas(otherBuiltInTypes, name) &&
			p.dialect.Name == "postgres" {
			to = LabelType
		}
	}
	// SQLite has no such types, and makes a number of the text.
	if to == "" || p.dialect.Name == "sqlite" && to != TextType && to != IntType {
		return p.unknown(at, "a cast to "+name, e)
	}
	converted := p.cast(at, e, to, sizes...)
	if cast.Location >= 0 {
		converted.Range = cover(converted.Range, p.at(int(cast.Location)))
	}
	return converted
}

func functionName(n *ast.FuncCall) string {
	return strings.TrimPrefix(strings.Join(words(n.Funcname), "."), "pg_catalog.")
}

func (p postgres) function(n *ast.FuncCall) *Expr {
	at, name, args := int(n.Location), functionName(n), p.exprs(n.Args)
	switch {
	case n.Over != nil:
		return p.unknown(at, "a window function", args...)
	case unreadField(n, []string{"Funcname", "Args", "Funcformat", "Location"}) != "":
		return p.unknown(at, anAggregate, args...)
	case name == "btrim":
		name = Trim
	case name == "length":
		name = "char_length"
	case name == "ifnull" && p.dialect.Name != "postgres":
		name = "coalesce"
	case (name == "extract" || name == "date_part") && len(args) == 2 &&
		args[0].Op == String && strings.EqualFold(args[0].Text, Year):
		name, args = Year, args[1:]
	case name == "starts_with" && len(args) == 2 && args[1].Op == String && !p.dialect.LikeIgnoresCase:
		args[1].Text = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(args[1].Text) + "%"
		return p.node(Like, at, `\`, args...)
	}
	return p.call(at, name, args)
}
