package render

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/render/progress"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

// Chain names the chain that decided the length of an apply, if it was long enough to matter.
func Chain(w io.Writer, r *runtime.Result, style Style) error {
	chain := progress.ChainOf(r)
	if chain.Summary == "" {
		return nil
	}
	p := newPrinter(w, style)
	p.line(p.Paint(text.Faint, "Longest chain, "+chain.Summary+":"))
	for _, link := range chain.Links {
		p.line(p.Paint(text.Faint, "  "+link))
	}
	return p.Flush()
}

// Result writes what an apply did, given both results of ApplyPlan. It names the
// steps that failed, and leaves their errors and all warnings to [Diagnostics].
func Result(w io.Writer, r *runtime.Result, err error, style Style) error {
	if r == nil {
		return nil
	}
	p := newPrinter(w, style)
	tone := text.Green
	title := "Apply " + progress.Status(err)
	if err != nil {
		tone = text.Red
	}
	totals := slices.DeleteFunc([]string{
		review.Finished(r.Done),
		review.Totals(review.Total{N: r.Failed, What: "failed"}, review.Total{N: r.Skipped, What: "skipped"}),
	}, func(s string) bool { return s == "" })
	summary := "no object changed"
	if len(totals) > 0 {
		summary = strings.Join(totals, ", ")
	}
	p.line(p.Paint(tone.Strong(), title+": "+summary+"."), " ", p.Paint(text.Faint, "Took "+text.Duration(r.Elapsed)+"."))
	if failed, ok := errors.AsType[*runtime.ApplyError](err); ok {
		for _, f := range failed.Failures {
			p.say(text.Plain, "  "+review.For(f.Decision).Word+" of "+review.Name(f.Address, "")+" failed after "+text.Duration(f.Elapsed))
		}
	}
	return p.Flush()
}
