package term

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"sess/jsonl"
)

// A Style is the parameters of a colour escape.
type Style string

// The styles in use.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Blue    Style = "34"
	Magenta Style = "35"
	Cyan    Style = "36"
	Hit     Style = "1;31"
)

// A Printer is buffered output that knows where it goes. It keeps its first error for Flush.
type Printer struct {
	*bufio.Writer
	Terminal bool
	Width    int // of the terminal; 0 is no limit
	// BeforeLongTable, if set, is called before a table that is higher than the terminal, so that it can be paged.
	BeforeLongTable func()

	file    *os.File
	height  int
	colour  bool
	encoder *json.Encoder
	endPage func() error
}

// NewPrinter prints to a file. Colour is "always", "never" or "auto".
func NewPrinter(file *os.File, colour string) *Printer {
	p := &Printer{Writer: bufio.NewWriterSize(file, 64<<10), file: file, Terminal: IsTerminal(file)}
	wanted := p.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	p.colour = colour == "always" || (colour == "auto" && wanted)
	if p.Terminal {
		p.Width, p.height, _ = term.GetSize(int(file.Fd()))
		columns, _ := strconv.Atoi(os.Getenv("COLUMNS"))
		p.Width = max(cmp.Or(p.Width, columns, 80), 20)
	}
	return p
}

// Into prints plainly to any writer.
func Into(w io.Writer) *Printer { return &Printer{Writer: bufio.NewWriterSize(w, 64<<10)} }

// Like prints to any writer, with the width and the colours of p.
func (p *Printer) Like(w io.Writer) *Printer {
	like := Into(w)
	like.Width, like.colour = p.Width, p.colour
	return like
}

// IsTerminal reports whether a person is at the other end of file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Paint colours text, which must be clean already.
func (p *Printer) Paint(style Style, text string) string {
	if !p.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Printf prints formatted text.
func (p *Printer) Printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// Println prints the pieces and ends the line.
func (p *Printer) Println(pieces ...string) {
	for _, piece := range pieces {
		_, _ = p.WriteString(piece)
	}
	_ = p.WriteByte('\n')
}

// Path prints a path or a ref: exactly for a pipe, and safely for a terminal.
func (p *Printer) Path(path string, nul bool) {
	if p.Terminal {
		path = Line(path)
	}
	if nul {
		_, _ = p.WriteString(path + "\x00")
	} else {
		p.Println(path)
	}
}

// Stored prints JSON text as it is, except for what would act on a terminal.
func (p *Printer) Stored(text string) {
	if p.Terminal {
		text = cleanJSON(text)
	}
	_, _ = p.WriteString(text)
}

// Data is the printer as a writer for whole files.
func (p *Printer) Data() io.Writer { return data{p} }

type data struct{ *Printer }

func (d data) Write(b []byte) (int, error) {
	if !d.Terminal {
		return d.Writer.Write(b)
	}
	d.Stored(string(b))
	return len(b), d.Err()
}

// JSON prints a row as one line.
func (p *Printer) JSON(row any) {
	if p.Terminal {
		p.Stored(jsonl.Encode(row).Raw() + "\n")
		return
	}
	if p.encoder == nil {
		p.encoder = json.NewEncoder(p.Writer)
		p.encoder.SetEscapeHTML(false)
	}
	_ = p.encoder.Encode(row) // rows always encode, and Flush reports a failed write
}

// Err is the first write error, so that a long listing can stop early.
func (p *Printer) Err() error {
	_, err := p.Write(nil)
	return err
}

// pagerCommand is the user's pager. A variable that is set but empty means none.
func pagerCommand() string {
	for _, variable := range []string{"SESS_PAGER", "PAGER"} {
		if pager, set := os.LookupEnv(variable); set {
			return pager
		}
	}
	return "less"
}

// Page sends all further output through the user's pager, if this is a terminal.
func (p *Printer) Page() {
	pager := pagerCommand()
	words := strings.Fields(pager)
	if !p.Terminal || len(words) == 0 || pager == "cat" {
		return
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return
	}
	cmd := exec.Command("/bin/sh", "-c", pager)
	cmd.Stdout = p.file
	cmd.Stderr = os.Stderr
	cmd.Env = append([]string{"LESS=FRX", "LESSCHARSET=utf-8"}, os.Environ()...) // the user's own settings come later, and win
	in, err := cmd.StdinPipe()
	if err != nil || p.Flush() != nil || cmd.Start() != nil {
		return
	}
	p.Reset(in)
	p.endPage = func() error { return errors.Join(in.Close(), cmd.Wait()) }
}

// Paging reports whether a pager has the terminal.
func (p *Printer) Paging() bool { return p.endPage != nil }

// Close flushes, and waits for the pager. A reader that has left is no error.
func (p *Printer) Close() error {
	err := p.Flush()
	if p.endPage != nil {
		_ = p.endPage() // the pager reports its own trouble
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
