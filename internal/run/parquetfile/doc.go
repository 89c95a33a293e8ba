// Package parquetfile reads and writes flat Parquet files, as rows of text, in bounded memory.
//
// It takes the file's structures and their encoding from parquet-go's format and thrift packages, and not that
// module's own reader and writer. The reader allocates whatever a damaged file declares, and holds a whole page
// of each column, which DuckDB makes as large as 100 MB. The writer brings protobuf's start-up work into every command.
package parquetfile

const magic = "PAR1"
