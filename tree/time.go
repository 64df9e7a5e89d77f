package tree

import (
	"bytes"
	"time"

	"sess/jsonl"
)

// Millis is a time in milliseconds since 1970. Zero means unknown.
type Millis int64

// Now is the current time.
func Now() Millis { return Millis(time.Now().UnixMilli()) }

// timeLayouts are the forms of ISO 8601 that are understood. One without a zone is in local time.
var timeLayouts = [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime}

// ParseTime reads an ISO 8601 string, as JavaScript would, or a number of milliseconds.
func ParseTime(v jsonl.Value) Millis {
	if v.IsNumber() {
		return Millis(v.Int())
	}
	if t, ok := parseStored(v.Raw()); ok {
		return t
	}
	if text := v.View(); text != "" {
		for _, layout := range timeLayouts {
			if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
				return Millis(t.UnixMilli())
			}
		}
	}
	return 0
}

// storedForm is the one form that agents write, quotes included.
const storedForm = `"0000-00-00T00:00:00.000Z"`

// parseStored reads only that form. Every record
// has a time, and the general parser would take a twentieth of a listing.
func parseStored(raw string) (t Millis, ok bool) {
	const form = storedForm
	if len(raw) != len(form) {
		return 0, false
	}
	for i := range len(form) {
		if form[i] == '0' && raw[i]-'0' <= 9 {
			continue
		}
		if raw[i] != form[i] {
			return 0, false
		}
	}
	// pair is the two digits at an offset in form.
	pair := func(at int) int { return int(raw[at]-'0')*10 + int(raw[at+1]-'0') }
	month, day := pair(6), pair(9)
	hour, minute := pair(12), pair(15)
	second := pair(18)
	if month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59 {
		return 0, false
	}
	parsed := time.Date(pair(1)*100+pair(3), time.Month(month), day, hour, minute, second, 0, time.UTC)
	if day > 28 && parsed.Day() != day { // time.Date takes 31 April for 1 May
		return 0, false
	}
	return Millis(parsed.UnixMilli()) + Millis(pair(21)*10) + Millis(raw[23]-'0'), true
}

// Time converts to the standard type, in the local zone.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// String is RFC 3339 in UTC with milliseconds, or empty if the time is unknown.
func (m Millis) String() string {
	if m == 0 {
		return ""
	}
	return string(m.appendTo(nil))
}

// appendTo adds the milliseconds itself, since the standard layout is formatted three times as fast as any other.
func (m Millis) appendTo(text []byte) []byte {
	t := m.Time().UTC()
	text = bytes.TrimSuffix(t.AppendFormat(text, time.RFC3339), []byte("Z"))
	n := t.Nanosecond() / int(time.Millisecond)
	return append(text, '.', byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10), 'Z')
}

// MarshalJSON writes the string form, or null.
func (m Millis) MarshalJSON() ([]byte, error) {
	if m == 0 {
		return []byte("null"), nil
	}
	text := append(make([]byte, 0, len(storedForm)), '"')
	return append(m.appendTo(text), '"'), nil
}

// UnmarshalJSON reads what [ParseTime] reads.
func (m *Millis) UnmarshalJSON(data []byte) error {
	v, err := jsonl.Parse(string(data))
	*m = ParseTime(v)
	return err
}
