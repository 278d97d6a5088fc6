package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
)

// A dialogue is what a command does with the text that is typed at its prompt.
type dialogue struct {
	// first is the prompt for the first line of a chunk.
	first string
	// incomplete reports whether a chunk needs more lines.
	incomplete func(chunk string) bool
	// exit, if set, is a word that ends the dialogue.
	exit string
	// answer runs a chunk, and returns what to print, if anything.
	answer func(chunk string) (string, error)
}

// A prompter holds dialogues on standard input.
type prompter struct {
	stdout io.Writer
	// style is asked before each line, since the window may be resized.
	style  func() render.Style
	report func(diag.List)
}

func newPrompter(a *app) prompter {
	return prompter{stdout: a.stdout, style: a.style, report: a.report}
}

// run answers standard input until it ends. Piped input stops at its first error.
func (p prompter) run(ctx context.Context, d dialogue) error {
	interactive := isTerminal(os.Stdin)
	read := plainLines(ctx)
	if interactive && p.style().Width > 0 {
		read = p.lineEditor(ctx)
	}
	for {
		chunk, err := d.readChunk(read)
		if errors.Is(err, io.EOF) || d.exit != "" && strings.TrimSpace(chunk) == d.exit {
			return nil
		} else if err != nil {
			return err
		}
		result, err := d.answer(chunk)
		if err != nil && (!interactive || ctx.Err() != nil) {
			return err
		}
		p.report(diag.From(err))
		if result != "" {
			p.printLines(result)
		}
	}
}

// runForLast is [prompter.run], but prints only the last result, as Terraform does for piped input.
func (p prompter) runForLast(ctx context.Context, d dialogue) error {
	var last string
	answer := d.answer
	d.answer = func(chunk string) (string, error) {
		result, err := answer(chunk)
		if result != "" {
			last = result
		}
		return "", err
	}
	if err := p.run(ctx, d); err != nil || last == "" {
		return err
	}
	p.printLines(last)
	return nil
}

func (p prompter) printLines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(p.stdout, render.Clean(line))
	}
}

// readChunk reads lines until they can be run, or the input ends.
func (d dialogue) readChunk(read func(prompt string) (string, error)) (chunk string, err error) {
	for prompt := d.first; ; prompt = "... " {
		line, err := read(prompt)
		if errors.Is(err, io.EOF) && chunk != "" {
			return chunk + "\n", nil
		}
		// Input that is piped from a file may begin with a byte order mark.
		chunk = strings.TrimPrefix(chunk+line+"\n", "\ufeff")
		if err != nil || !d.incomplete(chunk) {
			return chunk, err
		}
	}
}

// plainLines reads lines as they come. As in a script, a lone carriage return ends one too.
func plainLines(ctx context.Context) func(prompt string) (string, error) {
	var waiting []string
	return func(string) (string, error) {
		if len(waiting) == 0 {
			text, err := interruptible(ctx, readLine)
			if err != nil {
				return text, err
			}
			waiting = strings.Split(text, "\r")
		}
		line := waiting[0]
		waiting = waiting[1:]
		return line, nil
	}
}

// lineEditor reads lines with editing and history. The terminal is raw only meanwhile.
func (p prompter) lineEditor(ctx context.Context) func(prompt string) (string, error) {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard{}, p.stdout}, "")
	return func(prompt string) (line string, err error) {
		fd := int(os.Stdin.Fd())
		cooked, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer func() { err = errors.Join(err, term.Restore(fd, cooked)) }()
		if err := editor.SetSize(p.style().Width, 24); err != nil {
			return "", err
		}
		editor.SetPrompt(prompt)
		line, err = interruptible(ctx, editor.ReadLine)
		if err != nil {
			fmt.Fprint(p.stdout, "\r\n")
		}
		return line, err
	}
}

// keyboard is standard input, with Ctrl-C erasing the line instead of ending the session.
type keyboard struct{}

func (keyboard) Read(p []byte) (int, error) {
	const ctrlC, ctrlU = "\x03", "\x15"
	n, err := os.Stdin.Read(p)
	return copy(p, bytes.ReplaceAll(p[:n], []byte(ctrlC), []byte(ctrlU))), err
}
