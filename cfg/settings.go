package cfg

import (
	"errors"
	"slices"
	"strings"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
)

// A setting is one key of a stack file.
type setting struct {
	key  string // dotted
	kind kind
	// take lays a value over what the stack has so far. It is called for each file that has
	// the key, the farthest base first. So assigning lets the extending file win, and appending
	// keeps what a base requires. It is nil for a table whose keys are settings themselves.
	take func(*Stack, written) error
}

// settings lists every key, in the order in which those of one file are taken.
var settings = []setting{
	{"extends", text, nil}, // readChain has followed it
	{"parallelism", numberOrAuto, takeParallelism},
	{"after", folderList, takeAfter},
	{"policies", policyList, takePolicies},
	{"waivers", tableList, takeWaivers},
	{"inputs", freeTable, takeInputs},
	{"state", table, nil},
	{"state.url", text, takeStateURL},
	{"encryption", table, nil},
	{"encryption.type", text, takeEncryptionType},
	{"encryption.key_id", text, takeKeyID},
	{"encryption.key_env", text, takeKeyVariable},
	{"outputs", table, nil},
	{"outputs.url", text, takeOutputsURL},
	{"outputs.encryption", table, nil},
	{"outputs.encryption.type", text, takeEncryptionType},
	{"outputs.encryption.key_id", text, takeKeyID},
	{"outputs.encryption.key_env", text, takeKeyVariable},
	{"outputs.accept_unencrypted", boolean, takeAcceptUnencrypted},
}

// A kind is what a setting's value must be. In its name, KEY stands for the setting's key.
type kind struct {
	name string
	fits func(value any) bool
	// nested says that the value's keys are settings too.
	nested bool
}

var (
	text         = kind{name: "a string in quotes", fits: is[string]}
	boolean      = kind{name: "true or false", fits: is[bool]}
	numberOrAuto = kind{name: `a whole number, or "auto"`, fits: func(value any) bool { return is[int64](value) || value == "auto" }}
	table        = kind{name: "a table, written [KEY]", fits: is[map[string]any], nested: true}
	freeTable    = kind{name: table.name, fits: table.fits}
)

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// written is a setting's value in one file.
type written struct {
	file  *stackFile
	key   string
	value any // of the setting's kind
}

func (v written) pos() diag.Pos { return v.file.at(v.key) }

func (v written) text() string { return v.value.(string) }

// checkSettings reports unknown keys and values of the wrong kind. The keys of values
// begin with prefix, which is empty or ends in a dot.
func checkSettings(doc *tomlDoc, prefix string, values map[string]any) diag.List {
	var problems diag.List
	for name, value := range values {
		key := prefix + name
		i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
		switch {
		case i < 0 || strings.Contains(name, "."):
			problems = append(problems, unknownSetting(doc, prefix, name))
		case !settings[i].kind.fits(value):
			problems = append(problems, diag.Errorf(doc.at(key), "bad-setting", "%s must be %s", key, strings.ReplaceAll(settings[i].kind.name, "KEY", key)))
		case settings[i].kind.nested:
			problems = append(problems, checkSettings(doc, key+".", value.(map[string]any))...)
		}
	}
	return problems
}

func unknownSetting(doc *tomlDoc, prefix, name string) *diag.Diagnostic {
	d := diag.Errorf(doc.at(prefix+name), "unknown-setting", "a stack file has no setting %q", prefix+name)
	known := namesUnder(prefix)
	d.Hint = diag.Suggest(name, known)
	if prefix != "" && slices.Contains(namesUnder(""), name) {
		d.Hint = "Move " + name + " above the file's first [table]."
	} else if d.Hint == "" {
		d.Hint = "Here it takes " + strings.Join(known, ", ") + ". Input values go under [inputs]."
	}
	return d
}

// namesUnder lists the keys that one table takes.
func namesUnder(prefix string) []string {
	var names []string
	for _, s := range settings {
		if name, ok := strings.CutPrefix(s.key, prefix); ok && !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

// lookup returns the value under a dotted key.
func (f *stackFile) lookup(key string) (written, bool) {
	var value any = f.values
	for name := range strings.SplitSeq(key, ".") {
		within, _ := value.(map[string]any)
		value = within[name]
	}
	return written{file: f, key: key, value: value}, value != nil
}

// overlay takes the settings of f, over those of the files that it extends.
func (s *Stack) overlay(f *stackFile) error {
	var problems diag.List
	for _, setting := range settings {
		v, ok := f.lookup(setting.key)
		if !ok {
			continue
		}
		s.origins[setting.key] = v.pos()
		if setting.take != nil {
			problems = append(problems, diag.From(setting.take(s, v))...)
		}
	}
	// A setting that has slipped below [inputs] must not be ignored as another project's input.
	for _, name := range namesUnder("") {
		if given, ok := s.sharedInputs[name]; ok {
			delete(s.sharedInputs, name)
			s.inputs[name] = given
		}
	}
	return problems.Err()
}

// check refuses what is missing once all files are taken. One file alone may lack it.
func (s *Stack) check() error {
	return errors.Join(s.checkEncryption("encryption", s.Encryption), s.checkEncryption("outputs.encryption", s.Outputs.Encryption))
}

func (s *Stack) checkEncryption(key string, c encrypt.Config) error {
	switch {
	case !s.Origin(key).IsZero() && c.Type == "":
		return diag.Errorf(s.Origin(key), "bad-setting", "[%s] has no type", key).
			WithHint(`Add type = "key", "passphrase", "aws-kms" or "gcp-kms".`)
	case c.Variable != "" && (c.Type == "aws-kms" || c.Type == "gcp-kms"):
		return diag.Errorf(s.Origin(key+".key_env"), "bad-setting", "the encryption type %q reads no key from the environment", c.Type).
			WithHint("Name its key with key_id.")
	}
	return nil
}

func takeParallelism(s *Stack, v written) error {
	steps, fixed := v.value.(int64)
	s.Parallelism = int(steps)
	s.AutoParallelism = !fixed
	if fixed && steps < 1 {
		return diag.Errorf(v.pos(), "bad-setting", "parallelism must be at least 1")
	}
	return nil
}

func takeInputs(s *Stack, v written) error {
	given, err := v.file.inputs(v.value.(map[string]any), "inputs.")
	if err != nil {
		return err
	}
	shared := v.file.shared()
	for name, g := range given {
		if shared {
			delete(s.inputs, name)
			s.sharedInputs[name] = g
		} else {
			delete(s.sharedInputs, name)
			s.inputs[name] = g
		}
	}
	return nil
}

func takeStateURL(s *Stack, v written) (err error) {
	s.StateURL = v.text()
	s.stateByFolder = nil
	if s.keepsBraces(v) {
		return nil
	}
	if strings.Contains(v.text(), "{project}") {
		s.stateByFolder = &v
	}
	s.StateURL, err = v.url()
	return err
}

func takeOutputsURL(s *Stack, v written) (err error) {
	s.Outputs.URL, err = v.url()
	return err
}

func takeAcceptUnencrypted(s *Stack, v written) error {
	s.Outputs.AcceptUnencrypted = v.value.(bool)
	return nil
}

// encryptionOf returns the settings that v is one of.
func (s *Stack) encryptionOf(v written) *encrypt.Config {
	if strings.HasPrefix(v.key, "outputs.") {
		return &s.Outputs.Encryption
	}
	return &s.Encryption
}

func takeEncryptionType(s *Stack, v written) error {
	c := s.encryptionOf(v)
	if c.Type != "" && c.Type != v.text() {
		*c = encrypt.Config{} // What a base says about another type's key does not hold for this one.
	}
	c.Type = v.text()
	return nil
}

func takeKeyID(s *Stack, v written) (err error) {
	c := s.encryptionOf(v)
	c.KeyID = v.text()
	if !s.keepsBraces(v) {
		c.KeyID, err = v.expand(func(value string) string { return value })
	}
	return err
}

func takeKeyVariable(s *Stack, v written) (err error) {
	s.encryptionOf(v).Variable, err = v.variable()
	return err
}
