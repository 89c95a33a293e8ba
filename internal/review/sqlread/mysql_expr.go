package sqlread

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	types "github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/opcode"
)

func (m mysql) optional(node ast.ExprNode) *Expr {
	if node == nil {
		return nil
	}
	return m.expr(node)
}

func (m mysql) expr(node ast.ExprNode) *Expr {
	at := node.OriginTextPosition()
	if at == 0 {
		at = nowhere
	}
	switch n := node.(type) {
	case *ast.ParenthesesExpr:
		return m.expr(n.Expr)
	case *ast.ColumnNameExpr:
		return m.column(at, append(given(n.Name.Schema, n.Name.Table), n.Name.Name.O))
	case *ast.ValueExprBase:
		return m.constant(at, n)
	case *ast.PositionExpr:
		return m.number(at, strconv.Itoa(n.N))
	case *ast.BinaryOperationExpr:
		return m.binary(n)
	case *ast.UnaryOperationExpr:
		switch operand := m.expr(n.V); n.Op {
		case opcode.Not, opcode.Not2:
			return m.node(Not, at, "", operand)
		case opcode.Minus:
			return m.minus(at, operand)
		case opcode.Plus:
			return operand
		default:
			return m.unknown(at, "the operator ~", operand)
		}
	case *ast.IsNullExpr:
		return m.not(n.Not, m.node(IsNull, at, "", m.expr(n.Expr)))
	case *ast.IsTruthExpr:
		return m.not(n.Not, m.node(IsTrue, at, "", m.not(n.True == 0, m.expr(n.Expr))))
	case *ast.BetweenExpr:
		return m.not(n.Not, m.between(m.expr(n.Expr), m.expr(n.Left), m.expr(n.Right)))
	case *ast.PatternInExpr:
		if n.Sel != nil {
			return m.unknown(at, aSubquery)
		}
		return m.not(n.Not, m.node(In, nowhere, "", append([]*Expr{m.expr(n.Expr)}, each(n.List, m.expr)...)...))
	case *ast.PatternLikeOrIlikeExpr:
		if !n.IsLike || n.Escape == 0 {
			return m.unknown(at, "a pattern that MySQL and MariaDB do not read alike")
		}
		return m.not(n.Not, m.node(Like, nowhere, string(rune(n.Escape)), m.expr(n.Expr), m.expr(n.Pattern)))
	case *ast.CaseExpr:
		var pairs []*Expr
		for _, when := range n.WhenClauses {
			pairs = append(pairs, m.expr(when.Expr), m.expr(when.Result))
		}
		return m.choice(at, m.optional(n.Value), pairs, m.optional(n.ElseClause))
	case *ast.SetCollationExpr:
		return m.node(Collate, nowhere, n.Collate, m.expr(n.Expr))
	case *ast.FuncCastExpr:
		return m.convert(at, n)
	case *ast.FuncCallExpr:
		return m.function(at, n)
	case *ast.SubqueryExpr, *ast.ExistsSubqueryExpr, *ast.CompareSubqueryExpr:
		return m.unknown(at, aSubquery)
	case *ast.VariableExpr, *ast.ParamMarkerExprBase:
		return m.unknown(at, aParameter)
	case *ast.PatternRegexpExpr:
		return m.unknown(at, "a regular expression")
	case *ast.WindowFuncExpr:
		return m.unknown(at, "a window function")
	case *ast.AggregateFuncExpr:
		return m.unknown(at, anAggregate)
	}
	return m.unknown(at, otherTerm)
}

func (m mysql) constant(at int, n *ast.ValueExprBase) *Expr {
	switch n.Kind() {
	case ast.KindNull:
		return m.node(Null, at, "")
	case ast.KindInt64:
		if n.Type.GetFlag()&types.IsBooleanFlag != 0 {
			return m.boolean(at, n.GetInt64() != 0)
		}
		return m.number(at, strconv.FormatInt(n.GetInt64(), 10))
	case ast.KindUint64:
		return m.number(at, strconv.FormatUint(n.GetUint64(), 10))
	case ast.KindMysqlDecimal:
		return m.number(at, n.GetMysqlDecimal().String())
	case ast.KindString:
		text := m.leaf(String, at, n.GetString())
		switch charset := n.Type.GetCharset(); {
		case charset == Bytewise:
			return m.node(Collate, at, Bytewise, text)
		case charset == "" || strings.HasPrefix(charset, "utf8"):
			return text
		}
		return m.unknown(at, "a string in another character set")
	}
	return m.unknown(at, "a number that is not in plain digits")
}

func (m mysql) binary(n *ast.BinaryOperationExpr) *Expr {
	if n.Op == opcode.LogicAnd || n.Op == opcode.LogicOr {
		return m.chain(n)
	}
	left, right := m.expr(n.L), m.expr(n.R)
	var symbol strings.Builder
	n.Op.Format(&symbol)
	switch n.Op {
	case opcode.EQ, opcode.LT, opcode.LE, opcode.GT, opcode.GE:
		return m.node(Compare, nowhere, symbol.String(), left, right)
	case opcode.NE:
		return m.node(Compare, nowhere, "<>", left, right)
	case opcode.NullEQ:
		return m.node(Same, nowhere, "", left, right)
	case opcode.LogicXor:
		return m.node(Compare, nowhere, "<>", m.not(true, left), m.not(true, right))
	case opcode.Plus, opcode.Minus, opcode.Mul:
		return m.node(Call, nowhere, symbol.String(), left, right)
	default:
		return m.unknown(nowhere, "the operator "+strings.TrimSpace(symbol.String()), left, right)
	}
}

// chain reads a run of ANDs or of ORs, which may be long, without recursion.
func (m mysql) chain(n *ast.BinaryOperationExpr) *Expr {
	var operands []*Expr
	for {
		operands = append(operands, m.expr(n.R))
		left, ok := n.L.(*ast.BinaryOperationExpr)
		if !ok || left.Op != n.Op {
			break
		}
		n = left
	}
	operands = append(operands, m.expr(n.L))
	slices.Reverse(operands)
	if n.Op == opcode.LogicAnd {
		return m.node(And, nowhere, "", operands...)
	}
	return m.node(Or, nowhere, "", operands...)
}

func (m mysql) convert(at int, n *ast.FuncCastExpr) *Expr {
	operand, to := m.expr(n.Expr), n.Tp
	switch kind := to.GetType(); {
	case n.AtTimeZone != "" || to.IsArray():
	case kind == types.TypeLonglong && to.GetFlag()&types.UnsignedFlag == 0:
		return m.cast(at, operand, IntType)
	case kind == types.TypeNewDecimal:
		return m.cast(at, operand, DecimalType, to.GetFlen(), max(0, to.GetDecimal()))
	case kind == types.TypeDate:
		return m.cast(at, operand, DateType)
	case kind == types.TypeDatetime:
		return m.cast(at, operand, TimestampType, max(0, to.GetDecimal()))
	case kind != types.TypeVarString && kind != types.TypeString:
	case n.FunctionType == ast.CastBinaryOperator, to.GetFlen() < 0 && to.GetCharset() == Bytewise:
		return m.node(Collate, at, Bytewise, operand)
	case to.GetFlen() < 0 && (!n.ExplicitCharSet || to.GetCharset() == "utf8mb4"):
		return m.cast(at, operand, TextType)
	}
	return m.unknown(at, "a cast to "+to.CompactStr(), operand)
}

func (m mysql) function(at int, n *ast.FuncCallExpr) *Expr {
	name, args := n.FnName.L, each(n.Args, m.expr)
	if n.Schema.O != "" {
		return m.unknownCall(at, n.Schema.O+"."+name, args)
	}
	switch count := len(args); {
	case name == ast.DateLiteral:
		return m.cast(at, args[0], DateType)
	case name == ast.TimestampLiteral:
		return m.cast(at, args[0], TimestampType)
	case name == "if" && count == 3:
		return m.node(Case, at, "", args...)
	case name == "isnull" && count == 1:
		return m.node(IsNull, at, "", args...)
	case name == Concat && count > 1:
		return m.node(Call, at, Concat, args...)
	case name == "ifnull" && count == 2:
		name = "coalesce"
	case name == "ucase":
		name = Upper
	case name == "lcase":
		name = Lower
	}
	return m.call(at, name, args)
}
