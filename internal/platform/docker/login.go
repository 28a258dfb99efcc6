package docker

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/cpuguy83/dockercfg"
	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/registry"
)

// loginFor returns what `docker login` has stored for an image's registry, in its file or with a credential helper.
func loginFor(image string) (login registry.AuthConfig, found bool) {
	name, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return login, false
	}
	config, err := loadLogins()
	if err != nil {
		return login, false
	}
	server := serverKey(config, reference.Domain(name))
	user, secret, err := config.GetRegistryCredentials(server)
	login = registry.AuthConfig{ServerAddress: server, Username: user, Password: secret}
	if user == "" {
		login.Password, login.IdentityToken = "", secret
	}
	return login, err == nil && secret != ""
}

// loadLogins prefers DOCKER_AUTH_CONFIG, in which CI systems pass the content of the file.
func loadLogins() (config dockercfg.Config, err error) {
	if text := os.Getenv("DOCKER_AUTH_CONFIG"); text != "" {
		err = json.Unmarshal([]byte(text), &config)
		return config, err
	}
	return dockercfg.LoadDefaultConfig()
}

// serverKey is the name under which a registry's login is stored. Older versions of Docker stored a URL.
func serverKey(config dockercfg.Config, host string) string {
	if host == "registry.hub.docker.com" {
		host = "docker.io"
	}
	host = dockercfg.ResolveRegistryHost(host)
	if _, stored := config.AuthConfigs[host]; stored {
		return host
	}
	for key := range config.AuthConfigs {
		if _, rest, _ := strings.Cut(key, "://"); strings.HasPrefix(rest+"/", host+"/") {
			return key
		}
	}
	return host
}
