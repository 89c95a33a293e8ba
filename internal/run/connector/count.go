package connector

import "strconv"

// Count reads the result of a query for one whole number.
func (rows Rows) Count() (count int64, err error) {
	err = rows(func(row Row) (err error) {
		count, err = strconv.ParseInt(row[0].Text, 10, 64)
		return err
	})
	return count, err
}
