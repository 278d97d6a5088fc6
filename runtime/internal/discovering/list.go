package discovering

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/pace"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/stateref"
)

// maxListed bounds the objects of one query.
const maxListed = 10_000

// list returns the objects of each query in turn, sorted, so that the same objects get the same
// names whatever order their provider has.
func (d *discovery) list(queries []Query) []*candidate {
	found := make([][]*candidate, len(queries))
	d.report(d.run.Parallel(len(queries), func(i int) (err error) {
		found[i], err = d.query(queries[i])
		return err
	}))
	return slices.Concat(found...)
}

// query returns what was found even if the provider then failed.
func (d *discovery) query(q Query) ([]*candidate, error) {
	standIn := stateref.Address{Kind: stateref.Resource, Type: q.Type, Name: "listed"}
	template, err := d.candidateAt(standIn, q.Provider)
	if err != nil {
		return nil, err
	}
	origin := report.Origin{Name: "listing " + q.Type}
	var all []libraries.Listed
	_, err = d.run.Track(event.Event{Address: standIn}, func() error {
		list := func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
			lister, ok := p.(libraries.Lister)
			if !ok {
				return libraries.Diagnostics{{Summary: "its provider cannot list objects"}}
			}
			request := libraries.ListRequest{Type: q.Type, Filters: q.Filters, Limit: maxListed + 1}
			return lister.List(ctx, request, func(listed libraries.Listed) { all = append(all, listed) })
		}
		return template.client.Call(func() report.Origin { return origin }, template.client.Paced(pace.Kind{Verb: pace.Query, Type: q.Type}, list))
	})
	if len(all) > maxListed {
		return nil, origin.Errorf(nil, "limit", "there are more than %d objects, which is the limit of one list", maxListed).
			WithHint("Narrow it with a filter.")
	}
	if err == nil {
		d.run.Events.Send(event.Event{Kind: event.Note, Text: fmt.Sprintf("%s: %d listed by %s", q.Type, len(all), template.in.Provider)})
	}
	slices.SortStableFunc(all, func(a, b libraries.Listed) int { return strings.Compare(spell(a.Identity), spell(b.Identity)) })

	var candidates []*candidate
	for _, listed := range all {
		in := *template.in
		in.Slot.Address.Key = stateref.StringKey(d.run.Log.Secrets().Redact(spell(listed.Identity)))
		candidates = append(candidates, &candidate{in: &in, client: template.client, listed: &listed})
	}
	return candidates, err
}

// read imports a candidate into memory. Of a listed one it finds the shortest import that leads
// to the object: the one attribute that its identity requires, which is mostly its ID; or what its
// identity requires; or all of that, as for an object in another region than the provider's.
func (d *discovery) read(c *candidate) (err error) {
	if c.listed != nil {
		whole := c.listed.Identity
		for _, request := range shortRequests(c.in, whole) {
			found, err := c.in.Via(c.client.Quiet()).Import(request, object.NoMeta)
			if err == nil && !found.Object.Identity.IsNull() && spell(found.Object.Identity) == spell(whole) {
				c.request = request
				c.found = found
				return nil
			}
		}
		c.request.Identity = whole
	}
	c.found, err = c.in.Via(c.client).Import(c.request, object.NoMeta)
	return err
}

func shortRequests(in *object.Instance, identity cty.Value) (requests []libraries.ImportRequest) {
	fields := identity.AsValueMap()
	var required []cty.Value
	for name, a := range in.Schema.Identity.Attributes {
		if a.Required {
			required = append(required, fields[name])
		} else {
			fields[name] = cty.NullVal(a.Type)
		}
	}
	if len(required) == 1 && required[0].Type() == cty.String && !required[0].IsNull() && required[0].AsString() != "" {
		requests = append(requests, libraries.ImportRequest{ID: required[0].AsString()})
	}
	if least := cty.ObjectVal(fields); len(required) > 0 && spell(least) != spell(identity) {
		requests = append(requests, libraries.ImportRequest{Identity: least})
	}
	return requests
}

// withoutNulls returns the attributes of an identity that say something.
func withoutNulls(identity cty.Value) cty.Value {
	fields := identity.AsValueMap()
	maps.DeleteFunc(fields, func(_ string, v cty.Value) bool { return v.IsNull() || v.RawEquals(cty.StringVal("")) })
	return cty.ObjectVal(fields)
}

// spell returns a text that is equal for equal identities, and tells a person which object it is.
func spell(identity cty.Value) string {
	var fields []string
	for name, v := range withoutNulls(identity).Elements() {
		text := v.GoString()
		if v.Type() == cty.String && v.IsKnown() {
			text = strings.ReplaceAll(v.AsString(), ",", ",,")
		}
		fields = append(fields, name.AsString()+"="+text)
	}
	return strings.Join(fields, ", ")
}
