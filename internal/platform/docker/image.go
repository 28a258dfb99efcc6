package docker

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/client"
)

// Image is a pinned official image, as NAME:TAG.
type Image string

func (i Image) name() string {
	name, _, _ := strings.Cut(string(i), ":")
	return name
}

// Variable names the environment variable that overrides the image.
func (i Image) Variable() string { return "SECKILL_IMAGE_" + strings.ToUpper(i.name()) }

// Local names the local image that `make docker-images` builds.
func (i Image) Local() string { return "seckillctl-local/" + i.name() }

// Provide returns the image that the user chose, or else the local image if there is one, or else the official image.
// If the daemon lacks the image, Provide calls pulling and then pulls it.
func (e *Engine) Provide(ctx context.Context, image Image, pulling func(name string)) (string, error) {
	name := os.Getenv(image.Variable())
	if name == "" && e.has(ctx, image.Local()) == nil {
		return image.Local(), nil
	}
	name = cmp.Or(name, string(image))
	err := e.has(ctx, name)
	if errdefs.IsNotFound(err) {
		pulling(name)
		err = e.pull(ctx, name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot get the image %s: %w; "+
			"pull it yourself, name another in %s, or build one with `make docker-images`", name, err, image.Variable())
	}
	return name, nil
}

func (e *Engine) has(ctx context.Context, name string) error {
	_, err := e.api.ImageInspect(ctx, name)
	return err
}

// pull tries once, so that an unreachable registry does not hold up the run.
func (e *Engine) pull(ctx context.Context, name string) error {
	var options client.ImagePullOptions
	if login, found := loginFor(name); found { // a public image needs none
		var err error
		if options.RegistryAuth, err = authconfig.Encode(login); err != nil {
			return err
		}
	}
	progress, err := e.api.ImagePull(ctx, name, options)
	if err != nil {
		return err
	}
	defer progress.Close()
	return cmp.Or(progress.Wait(ctx), e.has(ctx, name))
}
