package stack

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"seckillctl/internal/platform/docker"
)

//go:embed nginx.conf.tmpl
var nginxTemplate string

func findNginx() (string, error) {
	if program, found := findProgram("nginx", "/usr/sbin"); found {
		return program, nil
	}
	return "", errors.New("--gateway nginx needs nginx, which is not installed; " +
		"run `sudo apt-get install nginx-light` or `brew install nginx`")
}

// startNginx must be called after the API instances have their addresses.
func (p *Part) startNginx(ctx context.Context, image string) error {
	const config = "nginx.conf"
	s := p.stack
	node, err := p.newNode("nginx")
	if err != nil {
		return err
	}
	var user string
	if image != "" { // the instances listen on this machine's loopback
		user = "nginx"
		node.runIn(docker.Spec{
			Image: image, Entrypoint: []string{"nginx"}, Args: []string{"-p", "/tmp/", "-c", config, "-e", "stderr"},
			OnHost: true,
		}, "/tmp/"+config)
	} else {
		program, err := findNginx()
		if err != nil {
			return err
		}
		if os.Geteuid() == 0 { // its workers would run as the user nobody, who may not enter the folder
			user = "root"
		}
		node.runAs(program, "-p", node.dir+"/", "-c", config, "-e", "stderr")
	}
	if err := s.configureNginx(filepath.Join(node.dir, config), node, user); err != nil {
		return err
	}
	s.Gateway = node
	return p.startVersioned(ctx, node, image, func(ctx context.Context) (string, error) {
		header, err := get(ctx, node.Address, "/gateway")
		return strings.Replace(header.Get("Server"), "/", " ", 1), err
	})
}

func (s *Stack) configureNginx(path string, node *Node, user string) error {
	const spareConnections = 2048 // for logins, follow-ups and probes
	scenario := s.options.Scenario
	timeout := scenario.Client.Timeout
	for _, stage := range scenario.Load {
		timeout = max(timeout, stage.Timeout)
	}
	perSide := scenario.Client.Connections + spareConnections
	var text bytes.Buffer
	err := template.Must(template.New("").Parse(nginxTemplate)).Execute(&text, struct {
		User, Address  string
		Servers        []*Node
		PerSide, Files int
		TimeoutMillis  int64
	}{user, node.Address, s.Servers, perSide, 3 * perSide, (timeout.Std() + time.Second).Milliseconds()})
	return errors.Join(err, os.WriteFile(path, text.Bytes(), 0o600))
}
