package compiler

// The engines that are folders of files.
const (
	CSVEngine     = "csv"
	ParquetEngine = "parquet"
)

// IsFolder reports whether an engine, or a URL's scheme, is a folder with a file for each table.
// A folder can only be a source. Its rows are read through the embedded SQLite.
func IsFolder(engine string) bool { return engine == CSVEngine || engine == ParquetEngine }

// FileInFolder is the name of a table's file in such a folder.
func FileInFolder(engine string, table Table) string { return table[len(table)-1] + "." + engine }
