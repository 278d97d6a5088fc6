package cfg

import (
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/engine/engine/internal/datatext"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
)

// A tomlDoc is a decoded file. It also keeps what decoding drops, by dotted key: where each key
// is written, and how each float is spelt.
type tomlDoc struct {
	file      string
	values    map[string]any
	positions map[string]diag.Pos
	// items holds, for a list of tables, where each of them begins.
	items    map[string][]diag.Pos
	spelling map[string]string // of floats: 1.10 given to a string stays "1.10"
}

func decodeTOML(file, text string) (map[string]any, error) {
	values, err := datatext.DecodeTOML(text)
	if err == nil {
		return values, nil
	}
	pos, reason := placeFault(file, err)
	return nil, diag.Errorf(pos, "bad-toml", "this is not valid TOML: %s", reason).
		WithHint(`Write one name = value a line, each name once, with text in straight quotes: env = "prod".`)
}

func parseTOML(file, text string) (*tomlDoc, error) {
	values, err := decodeTOML(file, text)
	if err != nil {
		return nil, err
	}
	doc := &tomlDoc{file: file, values: values, positions: map[string]diag.Pos{}, items: map[string][]diag.Pos{}, spelling: map[string]string{}}
	var p unstable.Parser
	p.Reset([]byte(text))
	table := ""
	at := cursor{text: text, pos: diag.Pos{File: file, Line: 1, Col: 1}}
	for p.NextExpression() {
		if e := p.Expression(); e.Kind == unstable.KeyValue {
			doc.noteValue(&at, table, e)
		} else {
			key := doc.noteKey(&at, "", e)
			doc.noteItem(&at, key, e)
			table = key + "."
		}
	}
	return doc, p.Error()
}

func (d *tomlDoc) noteValue(at *cursor, prefix string, e *unstable.Node) {
	path := d.noteKey(at, prefix, e)
	switch v := e.Value(); v.Kind {
	case unstable.Float:
		d.spelling[path] = string(v.Data)
	case unstable.Array:
		for it := v.Children(); it.Next(); {
			d.noteItem(at, path, it.Node())
		}
	case unstable.InlineTable:
		for it := v.Children(); it.Next(); {
			d.noteValue(at, path+".", it.Node())
		}
	}
}

// noteKey records where each part of a dotted key is first written, and returns the whole key.
func (d *tomlDoc) noteKey(at *cursor, prefix string, e *unstable.Node) (path string) {
	for it := e.Key(); it.Next(); {
		path = prefix + string(it.Node().Data)
		prefix = path + "."
		if _, seen := d.positions[path]; !seen {
			d.positions[path] = at.advance(int(it.Node().Raw.Offset))
		}
	}
	return path
}

// noteItem records where n begins, if it is one of a list of tables.
func (d *tomlDoc) noteItem(at *cursor, path string, n *unstable.Node) {
	switch n.Kind {
	case unstable.ArrayTable:
		d.items[path] = append(d.items[path], at.advance(int(n.Child().Raw.Offset)))
	case unstable.InlineTable:
		d.items[path] = append(d.items[path], at.advance(int(n.Raw.Offset)))
	}
}

// atItem returns where table i of a list begins.
func (d *tomlDoc) atItem(path string, i int) diag.Pos {
	if i < len(d.items[path]) {
		return d.items[path][i]
	}
	return d.at(path)
}

func (d *tomlDoc) at(path string) diag.Pos {
	if pos, ok := d.positions[path]; ok {
		return pos
	}
	return diag.Pos{File: d.file}
}

// inputs converts the table whose keys begin with prefix.
func (d *tomlDoc) inputs(table map[string]any, prefix string) (inputs.Map, error) {
	given := inputs.Map{}
	for name, raw := range table {
		g := inputs.Given{Text: d.spelling[prefix+name], Origin: d.at(prefix + name)}
		var err error
		g.Value, err = datatext.Value(raw)
		if err != nil {
			return nil, badValue(g.Origin, name, err)
		}
		given[name] = g
	}
	return given, nil
}

// A cursor turns rising byte offsets into positions in one pass over the text.
type cursor struct {
	text   string
	offset int
	pos    diag.Pos
}

func (c *cursor) advance(offset int) diag.Pos {
	passed := c.text[c.offset:max(offset, c.offset)]
	c.offset += len(passed)
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.pos.Line += int32(strings.Count(passed, "\n"))
		c.pos.Col = 1
		passed = passed[last+1:]
	}
	c.pos.Col += int32(utf8.RuneCountInString(passed))
	return c.pos
}
