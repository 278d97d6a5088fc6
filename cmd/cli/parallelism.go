package cli

import (
	"errors"
	"strconv"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/project"
)

func parallelismFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "parallelism",
		Usage: "run up to `N` steps at once, or with auto as many as each provider takes (default: the stack's, else 10)",
		Validator: func(text string) error {
			_, err := parseParallelism(text)
			return err
		},
	}
}

// parallelism returns the value of -parallelism, which is zero if it was not given.
func parallelism(cmd *cli.Command) project.Parallelism {
	chosen, _ := parseParallelism(cmd.String("parallelism")) // The flag has refused a bad value.
	return chosen
}

func parseParallelism(text string) (project.Parallelism, error) {
	if text == "auto" {
		return project.Parallelism{Auto: true}, nil
	}
	steps, err := strconv.ParseInt(text, 0, strconv.IntSize)
	if err != nil {
		return project.Parallelism{}, errors.New("it must be a whole number, or auto")
	}
	return project.Parallelism{Steps: int(steps)}, positive(int(steps))
}
