package project

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/safefile"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
)

// CheckPlanPath refuses a path where writing a plan would lose something else.
func CheckPlanPath(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if isTerraformPlan(f, info.Size()) {
			return nil
		}
		head, err := io.ReadAll(io.LimitReader(f, 16<<10))
		kind := encrypt.KindOf(head)
		if err != nil || len(head) == 0 || kind == encrypt.KindPlan || kind == encrypt.KindGroupPlan {
			return err
		}
	}
	return diag.Errorf(diag.Pos{}, "not-a-plan", "%s exists and is not a plan", path).
		WithHint("Give -out another name, or delete that file first.")
}

// isTerraformPlan reports whether the file is a plan that Terraform or OpenTofu saved.
func isTerraformPlan(file io.ReaderAt, size int64) bool {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return false
	}
	// A zip of a folder may hold a file named tfplan too, but hardly the other as well.
	_, planErr := fs.Stat(archive, "tfplan")
	_, stateErr := fs.Stat(archive, "tfstate")
	return planErr == nil && stateErr == nil
}

// WritePlan seals plan in a private file.
func (p *Project) WritePlan(ctx context.Context, path string, plan *runtime.PlanFile) error {
	store, err := p.State.Store(ctx)
	if err != nil {
		return err
	}
	if err := refuseExposedSecrets(plan, store); err != nil {
		return err
	}
	seal := func(w io.Writer) error { return plan.SealTo(ctx, w, store.Encrypter) }
	if err := safefile.WriteFrom(path, seal); err != nil {
		return fmt.Errorf("saving the plan as %s: %w", path, err)
	}
	p.warnIfInClear(path, plan, store)
	return nil
}

func (p *Project) warnIfInClear(path string, plan *runtime.PlanFile, store *state.Store) {
	if store.Encrypter == nil && plan.HasSecrets() {
		p.opts.UI.Warn(diag.List{{
			Warning: true, Code: "unencrypted-secrets", Summary: path + " holds secrets and is not encrypted",
			Hint: "Set ENGINE_KEY to a value from `engine keygen` to encrypt plans and state.",
		}})
	}
}

// ReadPlan opens a plan with the stack's encrypter. If follow is set and the plan
// is another stack's, p becomes that stack, whose encrypter must open it too.
func (p *Project) ReadPlan(ctx context.Context, path string, follow bool) (*runtime.PlanFile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if isTerraformPlan(bytes.NewReader(data), int64(len(data))) {
		return nil, diag.Errorf(diag.Pos{File: path}, "terraform-plan", "this plan was saved by Terraform or OpenTofu, and only that tool can read it").
			WithHint("Use one tool for both the plan and its apply. `engine plan -out FILE` saves a plan for this one.")
	}
	if encrypt.KindOf(data) == encrypt.KindGroupPlan {
		return nil, diag.Errorf(diag.Pos{File: path}, "wrong-kind", "this plan was made with -all, and the plan of one project is needed").
			WithHint("Save one with `engine plan -out FILE` in that project. Only apply and show take a plan of many, and not from a pipe.")
	}
	plan, err := p.openPlan(ctx, data)
	if err == nil && follow && plan.Stack != p.Stack.Name {
		if err := p.switchStack(plan.Stack); err != nil {
			return nil, err
		}
		plan, err = p.openPlan(ctx, data)
	}
	if err != nil {
		problems := diag.From(err)
		for _, d := range problems {
			if d.Pos.IsZero() {
				d.Pos.File = path
			}
			if d.Hint == "" && follow && (errors.Is(err, encrypt.ErrMissingKey) || errors.Is(err, encrypt.ErrWrongKey)) {
				d.Hint = "If a stack's file names the encrypter, choose that stack with -stack."
			}
		}
		return nil, problems
	}
	p.Compiler.Sources = plan.Program.Sources
	p.Policies.rememberSealed(plan)
	return plan, nil
}

func (p *Project) openPlan(ctx context.Context, data []byte) (*runtime.PlanFile, error) {
	store, err := p.State.Store(ctx)
	if err != nil {
		return nil, err
	}
	return runtime.OpenPlanInPlace(ctx, data, store.Encrypter)
}

func (p *Project) switchStack(name string) error {
	stack, err := loadStack(p.Dir, name)
	if err != nil {
		return err
	}
	previous := p.State
	p.use(stack)
	return previous.close()
}
