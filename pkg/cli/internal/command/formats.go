package command

import (
	"encoding/csv"
	"io"
	"regexp"

	"attune.io/attune/internal/text"
)

// The formats of a report that is made to be passed on.
const (
	formatCSV      format = "csv"
	formatMarkdown format = "markdown"
	formatHTML     format = "html"
)

var (
	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	// A spreadsheet set to semicolons starts a cell there too, whatever the quotes say.
	formulaStart = regexp.MustCompile(`(^|;)([\s\pZ"]*[-=+@＝＋－＠])`)
)

// writeCSV writes rows that a spreadsheet opens as numbers and text, never as formulas.
func writeCSV(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			if !plainNumber.MatchString(cell) {
				row[i] = formulaStart.ReplaceAllString(text.Clean(cell), "$1'$2")
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
