package compiler

// ColumnsRead lists the columns of its own feed that a predicate reads, once for each time that it does.
func ColumnsRead(p Predicate) (columns []*Column) {
	Walk(p, func(p Predicate) {
		switch p := p.(type) {
		case *In:
			columns = append(columns, p.Column)
		case *Interval:
			columns = append(columns, p.Column)
		case *IsNull:
			columns = append(columns, p.Column)
		case *IsKnown:
			columns = append(columns, p.Column)
		case *Prefix:
			columns = append(columns, p.Column)
		case *Exists:
			columns = append(columns, p.Column)
		case *Unique:
			columns = append(columns, p.Columns...)
		case *Comparison:
			columns = append(columns, inputs(p.Left, p.Right)...)
		case *Match:
			columns = append(columns, inputs(p.Subject)...)
		case *Missing:
			columns = append(columns, inputs(p.Subject)...)
		}
	})
	return columns
}

func inputs(operands ...Operand) (columns []*Column) {
	for _, operand := range operands {
		switch o := operand.(type) {
		case *ColumnValue:
			columns = append(columns, o.Column)
		case *Arithmetic:
			columns = append(columns, inputs(o.Left, o.Right)...)
		case *Call:
			columns = append(columns, inputs(o.Arguments...)...)
		case *Shift:
			columns = append(columns, inputs(o.Operand)...)
		case *Truth:
			columns = append(columns, ColumnsRead(o.Predicate)...)
		}
	}
	return columns
}
