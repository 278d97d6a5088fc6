// Package flags is version 2 of a library that keeps each feature flag in a
// file. A flag is now on for a share of users, where version 1 had it on or off.
package flags

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/engine/engine/libraries"
)

// Library is what a script reaches as provider("builtin/flags", dir=...).
var Library = libraries.New[Config]("flags", "2.0.0",
	libraries.MakeResource("flag", Flag{}),
	libraries.MakeDataSource("names", listNames),
	libraries.MakeAction("announce", announce),
	libraries.MakeFunc("bucket", bucket),
)

// Config holds the arguments of provider(...).
type Config struct {
	Dir        string `doc:"The folder that holds the flags."`
	MaxPercent int    `default:"100" doc:"The largest share that a flag may be given."`
}

const extension = ".flag"

func (c Config) path(name string) string {
	return filepath.Join(c.Dir, strings.ToLower(name)+extension)
}

type names struct {
	Names []string `doc:"Every flag in the folder, whoever made it."`
}

func listNames(_ context.Context, c Config, _ struct{}) (out names, err error) {
	files, err := os.ReadDir(c.Dir)
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), extension); ok {
			out.Names = append(out.Names, name)
		}
	}
	return out, err
}

type announcement struct {
	Message string `doc:"The line to add to news.txt."`
}

func announce(_ context.Context, c Config, in announcement, log io.Writer) (struct{}, error) {
	news, err := os.OpenFile(filepath.Join(c.Dir, "news.txt"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return struct{}{}, err
	}
	_, err = fmt.Fprintln(io.MultiWriter(news, log), in.Message)
	return struct{}{}, errors.Join(err, news.Close())
}

// bucket places a user from 0 to 99. A flag is on for the buckets below its percent.
func bucket(in struct{ User string }) (uint32, error) {
	return crc32.ChecksumIEEE([]byte(in.User)) % 100, nil
}
