package install

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/textfile"
)

const terraformLockName = ".terraform.lock.hcl"

type terraformLock struct {
	Providers []struct {
		Address string   `hcl:"address,label"`
		Version string   `hcl:"version"`
		Hashes  []string `hcl:"hashes,optional"`
		Rest    hcl.Body `hcl:",remain"`
	} `hcl:"provider,block"`
	Rest hcl.Body `hcl:",remain"`
}

// TerraformVersions returns the versions in Terraform's lock file in dir, by each provider's
// whole address. It has none if there is no such file.
func TerraformVersions(dir string) (map[string]string, error) {
	lock, err := readTerraformLock(dir)
	versions := map[string]string{}
	for _, entry := range lock.Providers {
		versions[entry.Address] = entry.Version
	}
	return versions, err
}

func readTerraformLock(dir string) (lock terraformLock, err error) {
	text, err := textfile.ReadAs(filepath.Join(dir, terraformLockName), terraformLockName)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	if err != nil {
		return lock, err
	}
	file, problems := hclsyntax.ParseConfig([]byte(text), terraformLockName, hcl.InitialPos)
	if !problems.HasErrors() {
		problems = gohcl.DecodeBody(file.Body, nil, &lock)
	}
	if !problems.HasErrors() {
		return lock, nil
	}
	pos := diag.Pos{File: terraformLockName}
	if at := problems[0].Subject; at != nil {
		pos.Line = int32(at.Start.Line)
		pos.Col = int32(at.Start.Column)
	}
	return terraformLock{}, diag.Errorf(pos, "lock-file", "Terraform's lock file is damaged: %s", problems[0].Summary).
		WithHint("Repair it to keep its versions, or delete it to choose them afresh.")
}
