package copilot

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"sess/tree"
)

// Writing a workspace. Encoding all of it would lose comments, and respell values that sess knows nothing of.

// A passage is the lines of one member, or the comments and blank lines between two.
type passage struct {
	text     string
	isMember bool
}

// passages cuts a mapping in block style apart: a member starts in the first column.
func passages(text string) (list []passage) {
	between := "" // lines that lie between members, unless the last one goes on after them
	for line := range strings.Lines(text) {
		switch {
		case strings.TrimSpace(line) == "" || line[0] == '#':
			between += line
			continue
		case len(list) > 0 && strings.ContainsRune(" \t-", rune(line[0])):
			list[len(list)-1].text += between + line
		default:
			list = append(list, passage{text: between}, passage{text: line, isMember: true})
		}
		between = ""
	}
	return append(list, passage{text: between})
}

// spell writes the members, in the stored words wherever they are unchanged.
func (w *workspace) spell(edit *tree.CompanionEdit) (string, error) {
	spliced, err := w.splice(edit)
	if again, fault := readWorkspace(spliced); err != nil || (fault == "" && reflect.DeepEqual(again.members, w.members)) {
		return spliced, err
	}
	// The file is broken, or in a style whose members do not stand apart.
	whole, err := encode(w.members...)
	if again, fault := readWorkspace(whole); err == nil && (fault != "" || again.facts() != w.facts()) {
		err = tree.Errorf(tree.Unusable, edit.Path, "its %s holds something that sess cannot write back", workspaceName).
			Try("edit that file by hand")
	}
	return whole, err
}

func (w *workspace) splice(edit *tree.CompanionEdit) (string, error) {
	stored := strings.TrimPrefix(edit.Stored, byteOrderMark)
	ending := "\n"
	if strings.Contains(stored, "\r\n") {
		ending = "\r\n"
	}
	hidesSecret := func(p passage) bool {
		return edit.Masker != nil && strings.Contains(p.text, "#") && edit.Masker.Mask(p.text) != p.text
	}
	var out strings.Builder
	write := func(members ...yaml.MapItem) error {
		text, err := encode(members...)
		if text != "" && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
			out.WriteString(ending)
		}
		out.WriteString(strings.ReplaceAll(text, "\n", ending))
		return err
	}
	left := workspace{slices.Clone(w.members)}
	for _, p := range passages(stored) {
		if !p.isMember {
			if !hidesSecret(p) {
				out.WriteString(p.text)
			}
			continue
		}
		was, _ := readWorkspace(p.text)
		now, stays := left.take(was)
		if stays && reflect.DeepEqual(now, was.members[0]) && !hidesSecret(p) {
			out.WriteString(p.text)
		} else if stays {
			if err := write(now); err != nil {
				return "", err
			}
		}
	}
	err := write(left.members...)
	return out.String(), err
}

// take removes and returns the member that has the key of another workspace's only one.
func (w *workspace) take(like workspace) (member yaml.MapItem, found bool) {
	if len(like.members) != 1 {
		return member, false
	}
	key, _ := like.members[0].Key.(string)
	at := w.find(key)
	if at < 0 {
		return member, false
	}
	member = w.members[at]
	w.members = slices.Delete(w.members, at, at+1)
	return member, true
}

// encode quotes free text, since readers of YAML disagree on which plain words are numbers or times.
func encode(members ...yaml.MapItem) (string, error) {
	if len(members) == 0 {
		return "", nil
	}
	members = slices.Clone(members)
	for i, member := range members {
		if text, isText := member.Value.(string); isText && (member.Key == "name" || member.Key == "summary" || member.Key == "cwd") {
			members[i].Value = quoted(text)
		}
	}
	content, err := yaml.Marshal(yaml.MapSlice(members))
	return string(content), err
}

type quoted string

// MarshalYAML implements [yaml.BytesMarshaler]. Go's escapes are all YAML's too.
func (q quoted) MarshalYAML() ([]byte, error) {
	return []byte(strconv.Quote(strings.ToValidUTF8(string(q), "\ufffd"))), nil
}
