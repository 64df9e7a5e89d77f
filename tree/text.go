package tree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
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

// Cut returns at most n characters of text.
func Cut(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

// OneLine joins the words of text with single spaces, up to n characters.
// The result is a copy, so that keeping it does not keep the whole text.
func OneLine(text string, n int) string {
	return strings.Clone(Cut(strings.Join(strings.Fields(Cut(text, 4*n)), " "), n))
}

// Count writes a number with its noun, as in "1 entry" and "2 entries".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && !strings.HasSuffix(stem, "a") {
		noun = stem + "ie"
	} else if strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	size, unit := float64(bytes), 0
	for ; size >= 999.5 && unit < 4; unit++ {
		size /= 1024
	}
	if unit > 0 && size < 9.95 {
		return fmt.Sprintf("%.1f%c", size, "BKMGT"[unit])
	}
	return fmt.Sprintf("%.0f%c", size, "BKMGT"[unit])
}

// Quote makes text one word for a POSIX shell.
func Quote(text string) string {
	if text != "" && only(text, "_-./:@%+=,") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// SafeID reports whether an id can be part of a file name or a command line.
func SafeID(id string) bool {
	return id != "" && len(id) <= 160 && only(id, "._-") && only(id[:1]+id[len(id)-1:], "")
}

// only reports whether text has nothing but ASCII letters, digits and the extra bytes.
func only(text, extra string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && !strings.ContainsRune(extra, r)
	})
}

// Home joins a path onto the user's home directory. It is empty if there is none.
func Home(parts ...string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, filepath.Join(parts...))
}

// AbsDir resolves a configured directory, which may start with a tilde. Empty stays empty.
func AbsDir(dir string) string {
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		return Home(dir[1:])
	}
	if abs, err := filepath.Abs(dir); err == nil && dir != "" {
		return abs
	}
	return dir
}

// RealDir resolves symbolic links where the directory exists.
func RealDir(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		return resolved
	}
	return dir
}

// Within returns the rest of path below dir, starting with its separator.
func Within(path, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, strings.TrimRight(dir, `/\`))
	return rest, ok && dir != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// Stem is a file's name without its directory and its session extensions.
// It takes either separator, since paths come from other machines.
func Stem(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	for _, extension := range []string{".gz", ".zst", ".jsonl", ".json", ".ndjson"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Names lists a directory. One that cannot be read is empty.
func Names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Optional is a string whose JSON is null when it is empty.
type Optional string

// MarshalJSON implements [encoding/json.Marshaler].
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return jsonl.Encode(string(o)).MarshalJSON()
}

// Alive reports whether a process exists.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	process, err := os.FindProcess(pid)
	return err == nil && !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
