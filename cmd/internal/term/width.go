package term

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Width is the number of columns that text takes.
func Width(text string) (width int) {
	for text != "" {
		size, columns := nextGrapheme(text)
		width += columns
		text = text[size:]
	}
	return width
}

// nextGrapheme measures the first character of text as a person sees it. Plain ASCII is spared the slow search.
func nextGrapheme(text string) (size, columns int) {
	mayCombine := len(text) > 1 && text[1] >= utf8.RuneSelf
	if ' ' <= text[0] && text[0] <= '~' && !mayCombine {
		return 1, 1
	}
	grapheme, _, columns, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return len(grapheme), columns
}

// Fit cuts text to a number of columns, marking the cut. A width below 1 leaves it whole.
func Fit(text string, width int) string {
	if width < 1 || len(text) <= width || Width(text) <= width {
		return text
	}
	return text[:fitting(text, width-1)] + "…"
}

// FitEnd is [Fit] for text whose end matters most, such as a path.
func FitEnd(text string, width int) string {
	total := Width(text)
	if width < 1 || total <= width {
		return text
	}
	rest := text[fitting(text, total-width+1):]
	if Width(rest) >= width { // the cut fell inside a wide character
		size, _ := nextGrapheme(rest)
		rest = rest[size:]
	}
	return "…" + rest
}

// fitting is the length in bytes of the longest start of text that fits.
func fitting(text string, width int) int {
	for end := 0; end < len(text); {
		size, columns := nextGrapheme(text[end:])
		width -= columns
		if width < 0 {
			return end
		}
		end += size
	}
	return len(text)
}

// Wrap breaks one line at spaces so that each piece fits. A width below 1 leaves it whole.
func Wrap(line string, width int) []string {
	var pieces []string
	for width > 1 && len(line) > width {
		end := fitting(line, width)
		if end == len(line) || end == 0 {
			break
		}
		if space := strings.LastIndexByte(line[:end+1], ' '); space > end/2 {
			pieces = append(pieces, line[:space])
			line = line[space+1:]
		} else {
			pieces = append(pieces, line[:end])
			line = line[end:]
		}
	}
	return append(pieces, line)
}
