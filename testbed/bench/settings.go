package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// settings are what the flags chose. An empty one leaves the choice to each workload.
type settings struct {
	workloads   []workload
	tools       []string
	resources   int
	match       string
	runs        int
	repeatAll   bool
	parallelism string
	bounds      []string
	engine      string
}

func parseFlags(args []string) (s settings, err error) {
	known := slices.Concat(standardWorkloads, extraWorkloads)
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	workloads := flags.String("workloads", strings.Join(namesOf(standardWorkloads), ","), "the work to time; there is also "+strings.Join(namesOf(extraWorkloads), ","))
	tools := flags.String("tools", "", "the tools to time, of "+strings.Join(toolNames, ",")+" (default: each workload's own)")
	parallelism := flags.Int("parallelism", 10, "steps at once, in the workloads that do not compare settings")
	bounds := flags.String("bounds", "", "the values of -parallelism, in the workloads that compare them, such as 8,auto (default: each workload's own)")
	flags.IntVar(&s.resources, "size", 0, "the number of resources, or for growth the smaller number (default: each workload's own)")
	flags.StringVar(&s.match, "match", "", "time only the rows of growth whose title holds this text")
	flags.IntVar(&s.runs, "runs", 3, "runs of which to take the median")
	flags.BoolVar(&s.repeatAll, "repeat-all", false, "also repeat the slow commands that otherwise run once")
	flags.StringVar(&s.engine, "engine", "", "the engine to time (default: build this checkout)")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	if flags.NArg() > 0 || s.runs < 1 || *parallelism < 1 || s.resources < 0 {
		return s, errors.New("only flags are taken, and -runs, -size and -parallelism must be at least 1")
	}
	s.parallelism = strconv.Itoa(*parallelism)
	s.bounds = splitList(*bounds)
	for _, bound := range s.bounds {
		if n, err := strconv.Atoi(bound); bound != auto && (err != nil || n < 1) {
			return s, fmt.Errorf("-bounds: %q is neither a positive number nor %s", bound, auto)
		}
	}
	s.tools = splitList(*tools)
	for _, tool := range s.tools {
		if !slices.Contains(toolNames, tool) {
			return s, fmt.Errorf("-tools: %q is not one of %s", tool, strings.Join(toolNames, ", "))
		}
	}
	for name := range strings.SplitSeq(*workloads, ",") {
		i := slices.Index(namesOf(known), name)
		if i < 0 {
			return s, fmt.Errorf("-workloads: %q is not one of %s", name, strings.Join(namesOf(known), ", "))
		}
		s.workloads = append(s.workloads, known[i])
	}
	return s, nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func namesOf(workloads []workload) (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

func (s settings) size(standard int) int { return cmp.Or(s.resources, standard) }

// pickTools returns a workload's standard tools, or those of -tools that it can run.
func (s settings) pickTools(standard []string, alsoAble ...string) []string {
	if len(s.tools) == 0 {
		return standard
	}
	return slices.DeleteFunc(slices.Clone(s.tools), func(tool string) bool {
		return !slices.Contains(standard, tool) && !slices.Contains(alsoAble, tool)
	})
}

// pickBounds returns the values of -parallelism at which to time a tool. Only the engine has auto.
func (s settings) pickBounds(tool string, standard ...string) []string {
	if len(s.bounds) > 0 {
		standard = s.bounds
	}
	return slices.DeleteFunc(slices.Clone(standard), func(bound string) bool { return bound == auto && tool != engine })
}
