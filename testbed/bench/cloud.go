package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/engine/engine/testbed"
	"github.com/engine/engine/testbed/slowlink"
)

// A cloud is an empty moto of its own, behind a link.
type cloud struct {
	moto *testbed.Service
	pid  string
	link *slowlink.Link
}

func startCloud() (c *cloud, err error) {
	c = &cloud{}
	c.moto, err = testbed.Launch("moto")
	if err != nil {
		return nil, err
	}
	c.pid, err = c.moto.PID()
	if err == nil {
		c.link, err = slowlink.Open(c.moto.Getenv("AWS_ENDPOINT_URL"))
	}
	if err != nil {
		return nil, errors.Join(err, c.moto.Close())
	}
	return c, nil
}

func (c *cloud) close() {
	c.link.Close()
	if err := c.moto.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "bench: stopping moto:", err)
	}
}

// connect points the commands of a folder at the link.
func (c *cloud) connect(f *folder) {
	f.cloud = c
	f.env = append(f.env, c.moto.Env...)
	f.env = append(f.env, "AWS_ENDPOINT_URL="+c.link.URL, "AWS_ENDPOINT_URL_STS="+c.link.URL)
}

// empty deletes every object.
func (c *cloud) empty() error {
	reply, err := http.Post(c.moto.Getenv("AWS_ENDPOINT_URL")+"/moto-api/reset", "", nil)
	if err != nil {
		return err
	}
	reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return errors.New("resetting moto: " + reply.Status)
	}
	return nil
}

// watch runs a command under the conditions, and adds the cloud's side to its sample.
func (c *cloud) watch(conditions slowlink.Conditions, run func() (sample, error)) (sample, error) {
	c.link.Set(conditions)
	before, err := cpuSoFar(c.pid)
	if err != nil {
		return sample{}, fmt.Errorf("moto: %w", err)
	}
	s, runErr := run()
	after, err := cpuSoFar(c.pid)
	s.motoCPU = after - before
	s.traffic = c.link.TakeTraffic()
	return s, errors.Join(runErr, err)
}

// deploy applies a Terraform configuration once, with the engine and no delay. It returns a
// folder for each tool, all with that configuration and with a state of the same objects.
func (c *cloud) deploy(ctx context.Context, b *bench, files map[string]string, tools []string) ([]*folder, error) {
	applied, err := b.readyFolder(ctx, engine, files, c)
	if err != nil {
		return nil, err
	}
	if err := applied.run(ctx, "apply", "-auto-approve", "-no-color", "-parallelism=32"); err != nil {
		return nil, err
	}
	var folders []*folder
	for _, tool := range tools {
		if tool == engine {
			folders = append(folders, applied)
			continue
		}
		f, err := b.readyFolder(ctx, tool, files, c)
		if err != nil {
			return nil, err
		}
		if err := applied.run(ctx, "state", "pull", "-format=tfstate", f.path("terraform.tfstate")); err != nil {
			return nil, err
		}
		folders = append(folders, f)
	}
	return folders, nil
}

// awsSettings are valid as JSON, and so in Starlark and HCL too.
var awsSettings = [][2]string{
	{"region", `"us-east-1"`}, {"access_key", `"test"`}, {"secret_key", `"test"`},
	{"skip_credentials_validation", `"true"`}, {"skip_metadata_api_check", `"true"`},
	{"skip_region_validation", `"true"`}, {"skip_requesting_account_id", `"true"`},
	{"s3_use_path_style", `"true"`},
}

func spellSettings(format, separator string) string {
	var parts []string
	for _, s := range awsSettings {
		parts = append(parts, fmt.Sprintf(format, s[0], s[1]))
	}
	return strings.Join(parts, separator)
}

// awsProvider is the start of a Terraform configuration for a cloud.
func awsProvider() string {
	return requires("aws") + "provider \"aws\" {\n" + spellSettings("  %s = %s\n", "") + "}\n"
}
