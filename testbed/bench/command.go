package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/engine/engine/testbed/slowlink"
)

// A command is run in a folder, again and again, and keeps what each run cost.
type command struct {
	folder *folder
	args   []string
	// status is the exit status that shows that it did its work.
	status int
	// before prepares each run, and is not timed. It may be nil.
	before func() error
	// link is how the folder's cloud answers meanwhile.
	link slowlink.Conditions
	// once is set for a command that is too slow to repeat in a whole run.
	once    bool
	samples []sample
}

func runOnce(commands ...*command) {
	for _, c := range commands {
		c.once = true
	}
}

// takeTurns runs the commands in order, and then again for each further run. So a change
// in the machine's speed reaches all of them.
func (b *bench) takeTurns(ctx context.Context, commands []*command) error {
	for run := range b.runs {
		for _, c := range commands {
			if run > 0 && c.once && !b.repeatAll {
				continue
			}
			s, err := c.execute(ctx)
			if err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "  run %d, %6.2f s: %s\n", run+1, s.wall.Seconds(), c)
			c.samples = append(c.samples, s)
		}
	}
	return nil
}

func (c *command) String() string { return c.folder.tool + " " + strings.Join(c.args, " ") }

func (c *command) execute(ctx context.Context) (sample, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return sample{}, err
		}
	}
	if c.folder.cloud == nil {
		return c.spawn(ctx)
	}
	return c.folder.cloud.watch(c.link, func() (sample, error) { return c.spawn(ctx) })
}

func (c *command) spawn(ctx context.Context) (sample, error) {
	log, err := os.Create(c.folder.dir + ".log")
	if err != nil {
		return sample{}, err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, c.folder.program, c.args...)
	cmd.Dir = c.folder.dir
	cmd.Env = c.folder.env
	cmd.Stdout = log
	cmd.Stderr = log
	// A peer that is killed outright leaves its providers running.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = time.Minute
	s, err := observe(cmd)
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return s, fmt.Errorf("%s: %w", c, err)
	}
	if status := cmd.ProcessState.ExitCode(); status != c.status {
		out, _ := os.ReadFile(log.Name())
		return s, fmt.Errorf("%s: exit status %d, not %d:\n%s", c, status, c.status, out[max(0, len(out)-4000):])
	}
	return s, nil
}

// A contender is one tool's commands for a workload that has several phases.
type contender struct {
	tool   string
	phases []*command
}

func commandsOf(all []contender) (commands []*command) {
	for _, c := range all {
		commands = append(commands, c.phases...)
	}
	return commands
}

// phaseOf returns nil if the tool does not take part.
func phaseOf(all []contender, tool string, phase int) *command {
	for _, c := range all {
		if c.tool == tool {
			return c.phases[phase]
		}
	}
	return nil
}
