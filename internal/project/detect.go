package project

import (
	"os"
	"strings"
)

// Script is the file that holds a project's program.
const Script = "main.star"

// A Language is what a folder's program is written in.
type Language int

// The results of [Detect].
const (
	None Language = iota
	Starlark
	Terraform
)

// Detect returns the language of the program in dir.
func Detect(dir string) Language {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds no program
	found := None
	for _, e := range entries {
		switch name := e.Name(); {
		case name == Script:
			return Starlark
		case strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tf") && !e.IsDir():
			found = Terraform
		}
	}
	return found
}
