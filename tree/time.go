package tree

import (
	"time"

	"sess/jsonl"
)

// Millis is a time in milliseconds since 1970. Zero means unknown.
type Millis int64

// Now is the current time.
func Now() Millis { return Millis(time.Now().UnixMilli()) }

// ParseTime reads an ISO 8601 string, as JavaScript would, or a number of milliseconds.
func ParseTime(v jsonl.Value) Millis {
	if v.IsNumber() {
		return Millis(v.Int())
	}
	if text := v.View(); text != "" {
		for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime} {
			if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
				return Millis(t.UnixMilli())
			}
		}
	}
	return 0
}

// Time converts to the standard type, in the local zone.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// String is RFC 3339 in UTC with milliseconds, or empty if the time is unknown.
func (m Millis) String() string {
	if m == 0 {
		return ""
	}
	return m.Time().UTC().Format("2006-01-02T15:04:05.000Z")
}

// MarshalJSON writes the string form, or null.
func (m Millis) MarshalJSON() ([]byte, error) {
	if m == 0 {
		return []byte("null"), nil
	}
	return []byte(`"` + m.String() + `"`), nil
}

// UnmarshalJSON reads what [ParseTime] reads.
func (m *Millis) UnmarshalJSON(data []byte) error {
	v, err := jsonl.Parse(string(data))
	*m = ParseTime(v)
	return err
}
