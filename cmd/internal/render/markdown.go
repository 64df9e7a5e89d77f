package render

import "strings"

var markdownEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", "&", "&amp;")

func escapeMarkdown(text string) string { return markdownEscapes.Replace(text) }

// containMarkdown keeps a message's own formatting, but lets it hold no HTML,
// load no image, link nowhere unseen and leave no code block open.
//
// A fence counts only at the margin, where every renderer agrees on it. Any
// other is escaped, so that nothing which is text to us is markup to them.
func containMarkdown(text string) string {
	lines := strings.Split(text, "\n")
	fence := ""
	for i, line := range lines {
		trimmed := strings.TrimLeft(line, " ")
		run := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`"))]
		switch rest := trimmed[len(run):]; {
		case fence != "":
			if len(run) >= len(fence) && len(line)-len(trimmed) < 4 && strings.Trim(rest, " \t") == "" {
				fence = ""
			}
		case len(run) >= 3 && trimmed == line && !strings.Contains(rest, "`"):
			fence = run
		default:
			lines[i] = containLine(line)
		}
	}
	if fence != "" {
		lines = append(lines, fence)
	}
	return strings.Join(lines, "\n")
}

var proseEscapes = strings.NewReplacer("<", "&lt;", "](", `]\(`, "]:", `]\:`, "```", "\\`\\`\\`", "~~~", `\~\~\~`)

// containLine escapes inside code spans too. Where one starts is easily
// disputed, so a span that holds markup loses its backticks' meaning instead.
func containLine(line string) string {
	escaped := proseEscapes.Replace(line)
	if escaped != line {
		return strings.ReplaceAll(strings.ReplaceAll(escaped, "\\`", "`"), "`", "\\`")
	}
	return line
}
