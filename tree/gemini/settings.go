package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"sess/jsonl"
	"sess/tree"
	"sess/tree/internal/commented"
	"sess/tree/internal/host"
)

const (
	hour = tree.Millis(time.Hour / time.Millisecond)
	day  = 24 * hour
)

// A retention is what the settings say about deleting sessions. The zero value deletes nothing.
type retention struct {
	enabled  bool
	maxAge   tree.Millis // 0 is no limit
	maxCount int         // likewise
}

// settings are files that overrule one another, the weakest first.
type settings []jsonl.Value

func systemSettingsPath() string {
	dir := "/etc/gemini-cli"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/GeminiCli"
	case "windows":
		dir = `C:\ProgramData\gemini-cli`
	}
	return cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
}

// settingsOf reads those of a home, and those of a project unless that is "".
func settingsOf(home, cwd string) settings {
	system := systemSettingsPath()
	defaults := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	user := filepath.Join(home, "settings.json")
	project := filepath.Join(cwd, ".gemini", "settings.json")
	var all settings
	for _, path := range host.Absolute(defaults, user, project, system) {
		all = append(all, commented.Read(path))
	}
	return all
}

func (all settings) at(path ...string) (value jsonl.Value) {
	for _, file := range all {
		if found := file.At(path...); found.Exists() {
			value = found
		}
	}
	return value
}

// retention follows the client, which deletes nothing if it finds fault with a setting.
func (all settings) retention() retention {
	get := func(key string, fallback any) jsonl.Value {
		if value := all.at("general", "sessionRetention", key); value.Exists() {
			return value
		}
		return jsonl.Encode(fallback)
	}
	age := get("maxAge", "30d").View()
	count := get("maxCount", nil)
	r := retention{enabled: true, maxAge: period(age), maxCount: int(count.Int())}
	least := cmp.Or(period(get("minRetention", nil).View()), day)
	isFaulty := (age != "" && r.maxAge < least) || (count.IsNumber() && r.maxCount < 1) || (age == "" && !count.IsNumber())
	if isFaulty || !get("enabled", true).IsTrue() {
		return retention{}
	}
	return r
}

// period reads a number of hours, days, weeks or months. It is 0 for anything else.
func period(text string) tree.Millis {
	if text == "" {
		return 0
	}
	const longest = 1_000_000 // people write many nines for never
	digits, unit := text[:len(text)-1], text[len(text)-1:]
	n, _ := strconv.ParseUint(digits, 10, 64) // a number that is too large gives the largest
	return tree.Millis(min(n, longest)) * map[string]tree.Millis{"h": hour, "d": day, "w": 7 * day, "m": 30 * day}[unit]
}

// homeOf is the directory with the user's settings for a store.
func (f format) homeOf(root string) string {
	if f.isOwnStore(root) {
		return defaultHome()
	}
	return filepath.Dir(root)
}

// retentionIn is the one in force. A project's own settings count only if the user trusts it.
func retentionIn(home, cwd string) retention {
	user := settingsOf(home, "")
	if !isTrusted(user, home, cwd) {
		return user.retention()
	}
	return settingsOf(home, cwd).retention()
}

func isTrusted(user settings, home, cwd string) bool {
	if told := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); told == "true" || told == "false" {
		return told == "true"
	}
	if user.at("security", "folderTrust", "enabled").Raw() == "false" {
		return true
	}
	rules := commented.Read(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(home, "trustedFolders.json")))
	var longest, verdict string
	for _, level := range rules.Members() {
		rule := rules.KeyOf(level).View()
		dir := rule
		if level.View() == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if host.Holds(host.RealDir(dir), host.RealDir(cwd)) && len(rule) > len(longest) {
			longest, verdict = rule, level.View()
		}
	}
	return strings.HasPrefix(verdict, "TRUST_")
}
