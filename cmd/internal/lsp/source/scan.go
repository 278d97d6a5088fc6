package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	symbol tokenKind = iota
	word
	quoted
	number
	opener
	closer
)

// maxNesting bounds the parser's recursion. Package syntax allows no more.
const maxNesting = 1000

type token struct {
	kind tokenKind
	Span
	text string
	// indent is -1 unless the token is the first of its line.
	indent int
	// partner is the index of the bracket that closes an opener, or 0 if none does.
	partner int
}

// scan splits text into tokens and comments.
func scan(text string) (tokens []token, comments []Span) {
	// Scripts have a token for about every five bytes, and growing the list would take longer than filling it.
	tokens = make([]token, 0, len(text)/4)
	lineStart := 0
	firstOfLine := true
	for at := 0; at < len(text); {
		rest := text[at:]
		switch {
		case rest[0] == '\n':
			at++
			lineStart = at
			firstOfLine = true
		case rest[0] == ' ' || rest[0] == '\t':
			at++
		case strings.HasPrefix(rest, "\\\n"):
			at += 2
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			comments = append(comments, Span{at, at + len(comment)})
			at += len(comment)
		default:
			kind, size := measure(rest)
			t := token{kind: kind, Span: Span{at, at + size}, text: rest[:size], indent: -1}
			if firstOfLine {
				t.indent = at - lineStart
			}
			tokens = append(tokens, t)
			firstOfLine = false
			at += size
		}
	}
	pair(tokens)
	return tokens, comments
}

// measure returns the kind and length of the token with which text begins.
func measure(text string) (tokenKind, int) {
	if prefix := len(text) - len(strings.TrimLeft(text, "rb")); prefix <= 2 && prefix < len(text) && strings.IndexByte(`"'`, text[prefix]) >= 0 {
		return quoted, prefix + stringLength(text[prefix:])
	}
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsDigit(first):
		return number, len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return inWord(r) || r == '.' }))
	case inWord(first):
		return word, len(text) - len(strings.TrimLeftFunc(text, inWord))
	case strings.ContainsRune("([{", first):
		return opener, 1
	case strings.ContainsRune(")]}", first):
		return closer, 1
	case strings.ContainsRune("=!<>+-*/%&|^", first) && strings.HasPrefix(text[1:], "="):
		return symbol, 2
	}
	return symbol, size
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsWord reports whether text is one name or reserved word.
func IsWord(text string) bool {
	if text == "" {
		return false
	}
	kind, size := measure(text)
	return kind == word && size == len(text)
}

// quoteOf returns the one or three quotes with which a string begins.
func quoteOf(text string) string {
	if triple := strings.Repeat(text[:1], 3); strings.HasPrefix(text, triple) {
		return triple
	}
	return text[:1]
}

// stringLength ends a string that lacks its closing quote with its line.
func stringLength(text string) int {
	quote := quoteOf(text)
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(text)
}

// content returns what is between a string's quotes, with its escapes as they are written.
func content(literal string) string {
	literal = strings.TrimLeft(literal, "rb")
	quote := quoteOf(literal)
	return strings.TrimSuffix(literal[len(quote):], quote)
}

// pair gives each opener its partner. In "f([a)", the ")" closes the "(", and nothing the "[".
func pair(tokens []token) {
	var open []int
	for i, t := range tokens {
		switch {
		case t.kind == opener && len(open) == maxNesting:
			tokens[i].kind = symbol
		case t.kind == opener:
			open = append(open, i)
		case t.kind == closer:
			wanted := "([{"[strings.Index(")]}", t.text)]
			for depth, candidate := range slices.Backward(open) {
				if tokens[candidate].text[0] == wanted {
					tokens[candidate].partner = i
					open = open[:depth]
					break
				}
			}
		}
	}
}

// Reserved reports whether a word cannot be a name.
func Reserved(word string) bool {
	switch word {
	case "and", "break", "continue", "def", "elif", "else", "for", "if", "in", "lambda", "not", "or", "pass", "return", "load",
		"as", "async", "await", "class", "del", "except", "finally", "from", "global", "import", "is", "nonlocal",
		"raise", "try", "while", "with", "yield":
		return true
	}
	return false
}
