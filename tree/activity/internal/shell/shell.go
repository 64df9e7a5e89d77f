// Package shell says what a command line did to files, as far as its text shows. It parses the line, and never runs it.
package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sess/jsonl"
	"sess/tree"
)

// A Reach says which files a command may have changed, in ways that its text does not show.
type Reach uint8

// The reaches, from the least suspicious.
const (
	Nothing  Reach = iota
	Anything       // it is a program that sess does not know
	Tree           // it is known to rewrite files that it does not name, as a formatter or git checkout does
	Named          // it changes the paths that it names
)

// An Effect is an act, or else a doubt about files.
type Effect struct {
	tree.Act
	Reach Reach
	Paths []string // with Named: files, directories or patterns, relative to the act's Dir
	Words []string // with Anything: its arguments, which may name the file that it works on
}

// A script is one command line that is being read.
type script struct {
	run     *tree.Act
	dir     string // relative to that of the run
	lost    bool   // it has changed to a directory that is not known
	isLast  bool   // the exit code is that of the statement at hand
	effects []Effect
}

// Effects lists what a command did, in order.
func Effects(run *tree.Act) []Effect {
	file, err := syntax.NewParser().Parse(strings.NewReader(run.Command), "")
	switch {
	case run.Refused:
		return nil
	case err != nil || run.IsCode:
		return []Effect{{Reach: Anything, Words: []string{run.Command}}}
	}
	s := &script{run: run}
	succeeded := !run.Failed && run.Exit != nil && *run.Exit == 0
	for i, statement := range file.Stmts {
		s.isLast = i == len(file.Stmts)-1
		s.statement(statement, succeeded)
	}
	if read, isAlone := s.loneRead(file); isAlone && succeeded && run.Verbatim && len(s.effects) == 1 {
		s.effects[0].Act = read.of(s.effects[0].Path, run.Output.View())
	}
	return s.effects
}

// statement reads one statement. Sure says that it ran, and did what it says.
func (s *script) statement(statement *syntax.Stmt, sure bool) {
	sure = sure && !statement.Background && !statement.Negated
	for _, redirection := range statement.Redirs {
		s.nested(redirection)
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		s.nested(command)
		s.call(wordsOf(command.Args), statement.Redirs, sure)
		return
	case *syntax.BinaryCmd:
		s.pair(command, sure)
	case *syntax.Subshell:
		s.inSubshell(func() { s.nested(command) })
	case nil:
	default:
		s.nested(command)
	}
	s.doubt(outputsOf(statement.Redirs)...)
}

func (s *script) pair(both *syntax.BinaryCmd, sure bool) {
	switch both.Op {
	case syntax.AndStmt:
		s.statement(both.X, sure)
		s.statement(both.Y, sure && (s.isLast || isRoutine(both.X)))
	case syntax.Pipe, syntax.PipeAll:
		// Of a pipe only reads are taken for sure, since nothing is lost if one failed.
		s.inSubshell(func() { s.statement(both.X, sure && len(both.X.Redirs) == 0) })
		s.inSubshell(func() { s.statement(both.Y, false) })
	default:
		s.statement(both.X, false)
		s.statement(both.Y, false)
	}
}

// isRoutine reports whether a statement may be taken to succeed where no exit code says so. A test or a build may not.
func isRoutine(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return isRoutine(command.X) && isRoutine(command.Y)
	case *syntax.CallExpr:
		return len(command.Args) > 0 && isOneOf(command.Args[0].Lit(), "cd mkdir cat echo printf pwd ls rm mv cp touch chmod")
	}
	return false
}

// inSubshell keeps a change of directory to the statements that work reads.
func (s *script) inSubshell(work func()) {
	dir, lost := s.dir, s.lost
	work()
	s.dir, s.lost = dir, lost
}

// nested reads the statements within a loop, a condition or a substitution.
func (s *script) nested(node syntax.Node) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		statement, isStatement := inner.(*syntax.Stmt)
		if isStatement {
			s.statement(statement, false)
		}
		return !isStatement
	})
}

func (s *script) call(words []word, redirections []*syntax.Redirect, sure bool) {
	words = withoutWrappers(words)
	isFaithful := !strings.ContainsAny(s.run.Command, "\r\x00") // the parser drops these
	if text, target, appends, isWrite := hereDocument(words, redirections); isWrite && sure && isFaithful && s.isPlain(target) {
		act := tree.Act{Verb: tree.Writes, Path: s.resolve(target.text), Text: jsonl.Encode(text)}
		if appends {
			act = tree.Act{Verb: tree.Edits, Path: act.Path, Changes: []tree.Replacement{{New: text, AtEnd: true}}}
		}
		s.effects = append(s.effects, Effect{Act: act})
		return
	}
	s.doubt(outputsOf(redirections)...)
	if len(words) > 0 {
		s.program(path.Base(words[0].text), words[1:], sure)
	}
}

func (s *script) program(name string, args []word, sure bool) {
	if name == "git" && (startsWith(args, "mv") || (startsWith(args, "rm") && !hasFlag(args, "--cached"))) {
		name, args = args[0].text, args[1:]
	}
	files := operands(args)
	switch name {
	case "cd", "pushd", "popd":
		s.lost = len(files) != 1 || !files[0].plain || (s.lost && !path.IsAbs(files[0].text))
		if !s.lost {
			s.dir = s.resolve(files[0].text)
		}
	case "rm":
		s.remove(files, sure && !mayDecline(args))
	case "mv":
		s.move(files, sure && !mayDecline(args))
	case "cp", "ln", "install":
		s.doubt(files[max(len(files)-1, 0):]...)
	default:
		if file, isRead := fileRead(name, args); isRead && sure && s.isPlain(file) {
			s.effects = append(s.effects, Effect{Act: tree.Act{Verb: tree.Reads, Path: s.resolve(file.text)}})
			return
		}
		switch reach := reachOf(name, args); reach {
		case Named:
			s.doubt(files...)
		case Anything, Tree:
			s.effects = append(s.effects, Effect{Reach: reach, Words: textsOf(args)})
		case Nothing:
		}
	}
}

// mayDecline reports whether rm or mv is told to ask, to spare some files, or only to say what it would do.
func mayDecline(args []word) bool {
	return hasLetter(args, "iInuk") || hasFlag(args, "--dry-run", "--interactive", "--no-clobber", "--update")
}

func (s *script) remove(files []word, sure bool) {
	for _, file := range files {
		if sure && s.isPlain(file) {
			s.effects = append(s.effects, Effect{Act: tree.Act{Verb: tree.Deletes, Path: s.resolve(file.text)}})
		} else {
			s.doubt(file)
		}
	}
}

// move takes only a name with an extension for a file, since the target could as well be a directory.
func (s *script) move(files []word, sure bool) {
	isFile := func(w word) bool { return s.isPlain(w) && hasExtension(w) }
	if !sure || len(files) != 2 || !isFile(files[0]) || !isFile(files[1]) {
		s.doubt(files...)
		return
	}
	s.effects = append(s.effects, Effect{Act: tree.Act{Verb: tree.Edits, Path: s.resolve(files[0].text), To: s.resolve(files[1].text)}})
}

func (s *script) isPlain(w word) bool {
	return w.plain && w.text != "" && (!s.lost || path.IsAbs(w.text))
}

func (s *script) resolve(name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return name
	}
	return path.Join(s.dir, name)
}

// doubt notes files that may have changed. Whatever is not known of a path becomes a star.
func (s *script) doubt(files ...word) {
	var paths []string
	for _, file := range files {
		switch {
		case strings.HasPrefix(file.text, "/dev/"):
		case strings.HasPrefix(file.text, "*") && file.computed, s.lost && !path.IsAbs(file.text):
			paths = append(paths, "/*"+strings.TrimLeft(file.text, "*."))
		default:
			paths = append(paths, s.resolve(file.text))
		}
	}
	if len(paths) > 0 {
		s.effects = append(s.effects, Effect{Reach: Named, Paths: paths})
	}
}
