package docker

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALoginGoesOnlyToItsOwnRegistry(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("DOCKER_AUTH_CONFIG", "")
	t.Setenv("PATH", dir)
	must(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{
		"auths": {
			"https://index.docker.io/v1/": {"auth": "YW5uOmh1Yg=="},
			"https://old.example/v1/": {"username": "bob", "password": "old"},
			"token.example:5000": {"identitytoken": "token"}
		},
		"credHelpers": {"helped.example": "test"}
	}`), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "docker-credential-test"),
		[]byte("#!/bin/sh\necho '{\"Username\": \"eve\", \"Secret\": \"helped\"}'\n"), 0o700))
	check := func(image, want string) {
		t.Helper()
		login, found := loginFor(image)
		if got := login.Username + ":" + login.Password + ":" + login.IdentityToken; got != want || found != (want != "::") {
			t.Errorf("%s: got %q (found: %t), want %q", image, got, found, want)
		}
	}
	check("redis:7", "ann:hub:")
	check("old.example/redis", "bob:old:")
	check("token.example:5000/team/redis:7", "::token")
	check("helped.example/redis", "eve:helped:")
	check("old.exam/redis", "::")
	check("not an image", "::")

	t.Setenv("DOCKER_AUTH_CONFIG", `{"auths": {"ci.example": {"username": "ci", "password": "job"}}}`)
	check("ci.example/redis", "ci:job:")
}
