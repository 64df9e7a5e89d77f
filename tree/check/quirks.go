package check

import "sess/tree/internal/quirk"

// quirks adds the findings that only the format can make.
func (c *checker) quirks() {
	for _, q := range quirk.Of(c.s) {
		f := c.add(q.Rule, location{line: q.Line, entry: q.Entry}, q.Message, seriousIf(q.Serious, q.Cost))
		if q.Repair == "" {
			f.Fix = ""
		}
	}
}
