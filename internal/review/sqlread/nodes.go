package sqlread

import (
	"reflect"
	"slices"
)

// unreadField returns a field of a parser's node that is set and is not among those that were read. So a clause
// that a later version of a parser learns is named, and not passed over.
func unreadField(node any, read []string) string {
	value := reflect.ValueOf(node).Elem()
	for i := range value.NumField() {
		field := value.Field(i)
		if !field.CanInterface() || field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0 {
			continue
		}
		if name := value.Type().Field(i).Name; !slices.Contains(read, name) {
			return name
		}
	}
	return ""
}

// walkNodes visits each node of a parser's tree, whatever its type, and enters those for which visit is true.
func walkNodes(root any, visit func(node any) bool) {
	pending := []reflect.Value{reflect.ValueOf(root)}
	for len(pending) > 0 {
		value := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch value.Kind() {
		case reflect.Interface:
			pending = append(pending, value.Elem())
		case reflect.Pointer:
			if !value.IsNil() && visit(value.Interface()) {
				pending = append(pending, value.Elem())
			}
		case reflect.Slice:
			for i := range value.Len() {
				pending = append(pending, value.Index(i))
			}
		case reflect.Struct:
			for i := range value.NumField() {
				if field := value.Field(i); field.CanInterface() {
					pending = append(pending, field)
				}
			}
		default:
		}
	}
}
