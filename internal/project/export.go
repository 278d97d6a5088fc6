package project

import (
	"context"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/hclexport"
	"github.com/engine/engine/lang/ir"
)

// HCL returns the script as a Terraform root module.
func (p *Project) HCL(ctx context.Context) (string, error) {
	if Detect(p.Dir) == Terraform {
		return "", diag.Errorf(diag.Pos{}, "not-hcl", "this project is written in HCL already").
			WithHint("Give Terraform its .tf files as they are.")
	}
	program, err := p.Compile(ctx)
	if err != nil {
		return "", err
	}
	return hclexport.Export(ctx, program, p.resolver)
}

func (p *Project) hclFragment(ctx context.Context, program *ir.Program, nodes []ir.NodeID, providers []ir.ProviderID) (string, error) {
	return hclexport.Fragment(ctx, program, p.resolver, nodes, providers)
}
