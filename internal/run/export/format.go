package export

import (
	"io"
	"os"
	"strings"

	"gatec/compiler"
)

// format is one way to hold rows in a file. Its records are the rows, and any headings, headers and trailers.
type format interface {
	write(out io.Writer, rows *rowSource) (records int64, err error)
	count(file *os.File) (records int64, err error)
}

const gzipSuffix = ".gz"

// formatName is what the log of files calls a layout's format, such as csv or fixed.gz.
func formatName(layout *compiler.Layout) string {
	if layout.Gzip {
		return string(layout.Format) + gzipSuffix
	}
	return string(layout.Format)
}

func formatNamed(name string) format {
	name, isGzip := strings.CutSuffix(name, gzipSuffix)
	switch compiler.FileFormat(name) {
	case compiler.ParquetFormat:
		return parquetFormat{}
	case compiler.FixedFormat:
		return textFormat{newSpeller: newFixedSpeller, isGzip: isGzip}
	default:
		return textFormat{newSpeller: newCSVSpeller, hasQuotes: true, isGzip: isGzip}
	}
}
