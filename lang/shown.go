package lang

import (
	"strings"

	"github.com/engine/engine/lang/ir"
)

// shownTexts holds the texts that nodes have been printed as. Such a text is fine
// in a message. In an argument it means that "%s" % vpc was written for vpc.id.
type shownTexts struct {
	texts map[string]bool
	// clean holds the expressions that are known to have none of them.
	clean map[ir.ExprID]bool
}

func (s *shownTexts) add(text string) string {
	if s.texts == nil {
		s.texts, s.clean = map[string]bool{}, map[ir.ExprID]bool{}
	}
	// A key may hold ">", and the part before the first is enough to know it by.
	s.texts[text[:strings.IndexByte(text, '>')+1]] = true
	return text
}

// refuse returns an error if a string that x is made from holds one of the texts.
func (s *shownTexts) refuse(p *ir.Program, x ir.ExprID) error {
	if s.texts == nil || s.clean[x] {
		return nil
	}
	e := p.Expr(x)
	if e.Op == ir.OpString {
		for piece := range strings.SplitAfterSeq(e.Text, ">") {
			if at := strings.LastIndexByte(piece, '<'); at >= 0 && s.texts[piece[at:]] {
				return errorf("node-as-text", "the text holds %s, which is only how that is printed", piece[at:]).
					WithHint("Use one of its attributes, such as .id.")
			}
		}
	}
	for _, arg := range e.Args {
		if err := s.refuse(p, arg); err != nil {
			return err
		}
	}
	s.clean[x] = true
	return nil
}
