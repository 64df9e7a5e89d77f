package term

import (
	"strings"
)

// A Column describes one column of a table.
type Column struct {
	Title    string
	Style    Style
	Right    bool
	Shrink   int  // if not 0, it may be cut down to this width
	KeepEnd  bool // cut at the start instead
	Optional int  // if not 0, it is left out when the table is too wide, highest first
}

// Table prints rows in aligned columns that fit the terminal. It cleans the cells.
func (p *Printer) Table(columns []Column, rows [][]string) {
	titles := make([]string, len(columns))
	widths := make([]int, len(columns))
	for c, column := range columns {
		titles[c] = column.Title
	}
	for _, row := range rows {
		for c := range row {
			row[c] = Line(row[c])
			if row[c] != "" {
				widths[c] = max(widths[c], Width(row[c]), len(titles[c]))
			}
		}
	}
	if p.Width > 0 {
		squeeze(columns, widths, p.Width)
	}
	if strings.Join(titles, "") != "" && len(rows) > 0 {
		p.tableRow(columns, widths, titles, true)
	}
	for _, row := range rows {
		p.tableRow(columns, widths, row, false)
	}
}

const gap = 2

// squeeze narrows and drops columns until they fit. A width of 0 hides a column.
func squeeze(columns []Column, widths []int, limit int) {
	for {
		least, total, drop := -gap, -gap, -1
		for c, w := range widths {
			if w == 0 {
				continue
			}
			if total += w + gap; columns[c].Shrink > 0 {
				w = min(w, columns[c].Shrink)
			}
			if least += w + gap; columns[c].Optional > 0 && (drop < 0 || columns[c].Optional > columns[drop].Optional) {
				drop = c
			}
		}
		if least > limit && drop >= 0 {
			widths[drop] = 0
			continue
		}
		for ; total > limit; total-- {
			loosest := -1 // the one furthest above its least width, in proportion
			for c, w := range widths {
				if s := columns[c].Shrink; s > 0 && w > 4 && (loosest < 0 || w*columns[loosest].Shrink > widths[loosest]*s) {
					loosest = c
				}
			}
			if loosest < 0 {
				break
			}
			widths[loosest]--
		}
		return
	}
}

func (p *Printer) tableRow(columns []Column, widths []int, row []string, heading bool) {
	var line strings.Builder
	pending := 0
	for c, cell := range row {
		if widths[c] == 0 {
			continue
		}
		style := columns[c].Style
		if heading {
			style = Bold
		}
		if columns[c].KeepEnd {
			cell = FitEnd(cell, widths[c])
		} else {
			cell = Fit(cell, widths[c])
		}
		padding := widths[c] - Width(cell)
		if columns[c].Right {
			pending, padding = pending+padding, 0
		}
		if cell != "" {
			line.WriteString(strings.Repeat(" ", pending) + p.Paint(style, cell))
			pending = 0
		}
		pending += padding + gap
	}
	p.Println(line.String())
}
