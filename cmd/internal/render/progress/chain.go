package progress

import (
	"fmt"
	"time"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

// mostLinks is how many operations of a chain are listed.
const mostLinks = 12

// A Chain is the one that decided an apply's length, in words.
type Chain struct {
	// Summary is such as "3 steps in 12s", and is empty if no chain is worth naming.
	Summary string
	// Links has a line for each operation, but for the middle of a long chain.
	Links []string
}

// ChainOf names the chain of an apply that was long enough to matter. A single step is no
// chain, and is among the slowest steps anyway.
func ChainOf(r *runtime.Result) Chain {
	var total time.Duration
	for _, link := range r.Chain {
		total += link.Elapsed
	}
	if total < slow || len(r.Chain) < 2 {
		return Chain{}
	}
	chain := Chain{Summary: text.Count(len(r.Chain), "step") + " in " + text.Duration(total)}
	const head = mostLinks / 2
	hidden := len(r.Chain) - mostLinks
	for i, link := range r.Chain {
		switch {
		case hidden < 2 || i < head || i >= head+hidden:
			name := text.Clean(review.Name(link.Address, link.Deposed))
			chain.Links = append(chain.Links, text.Pad(text.Duration(link.Elapsed), 7)+review.For(link.Decision).Word+" "+name)
		case i == head:
			chain.Links = append(chain.Links, fmt.Sprintf("and %d more", hidden))
		}
	}
	return chain
}
