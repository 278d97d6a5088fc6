package review

import (
	"regexp"
	"strings"

	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// listWidth is the column at which a list of addresses is wrapped.
const listWidth = 112

// listAddresses names every step in few lines, by writing once what addresses have in common:
//
//	# aws_iam_user.team[*], where * is
//	#   "ann", "bob", "cy"
//
// The instances of one declaration make a list, and all that are alone make one more.
func listAddresses(steps []*runtime.Step) []string {
	instances := map[stateref.Address]int{}
	for _, s := range steps {
		instances[s.Address.Template()]++
	}
	var order []stateref.Address
	lists := map[stateref.Address][]string{}
	for _, s := range steps {
		list := s.Address.Template()
		if instances[list] == 1 {
			list = stateref.Address{}
		}
		if lists[list] == nil {
			order = append(order, list)
		}
		lists[list] = append(lists[list], nameOf(s))
	}
	var lines []string
	for _, list := range order {
		names := lists[list]
		prefix, suffix := commonEnds(names)
		if prefix+suffix == "" {
			lines = append(lines, wrap("# ", names)...)
			continue
		}
		for i, name := range names {
			names[i] = name[len(prefix) : len(name)-len(suffix)]
		}
		lines = append(lines, "# "+prefix+"*"+suffix+", where * is")
		lines = append(lines, wrap("#   ", names)...)
	}
	return lines
}

// commonEnds returns the whole names and keys with which all addresses start and end.
// Something of each address is left between the two.
func commonEnds(addresses []string) (prefix, suffix string) {
	if len(addresses) < 2 {
		return "", ""
	}
	first := pieces(addresses[0])
	lead, trail, fewest := len(first), len(first), len(first)
	for _, address := range addresses[1:] {
		other := pieces(address)
		fewest = min(fewest, len(other))
		n := 0
		for n < min(lead, fewest) && other[n] == first[n] {
			n++
		}
		lead = n
		n = 0
		for n < min(trail, fewest) && other[len(other)-1-n] == first[len(first)-1-n] {
			n++
		}
		trail = n
	}
	lead = min(lead, fewest-1)
	trail = min(trail, fewest-1-lead)
	return strings.Join(first[:lead], ""), strings.Join(first[len(first)-trail:], "")
}

// pieces cuts an address into names, keys and the punctuation between them.
func pieces(address string) []string { return piece.FindAllString(address, -1) }

var piece = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|[^".\[\]]+|.`)

// wrap lists items on lines that start with lead.
func wrap(lead string, items []string) []string {
	var lines []string
	line := lead + items[0]
	for _, item := range items[1:] {
		if text.Width(line)+len(", ")+text.Width(item) > listWidth {
			lines = append(lines, line+",")
			line = lead + item
		} else {
			line += ", " + item
		}
	}
	return append(lines, line)
}
