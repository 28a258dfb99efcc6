package transport

import (
	"strings"
	"testing"
)

// No socket is opened: permit is given what a name might have resolved to.
func TestANameThatWasNotAllowedLeadsOnlyToLoopback(t *testing.T) {
	endpoint := NewEndpoint("localhost:8080", "localhost:8080")
	for _, address := range []string{"127.0.0.1:8080", "127.0.0.9:8080", "[::1]:8080"} {
		if err := endpoint.permit("tcp", address, nil); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, address := range []string{"192.0.2.1:8080", "[2001:db8::1]:8080"} {
		if err := endpoint.permit("tcp", address, nil); err == nil ||
			!strings.Contains(err.Error(), "--allow-host localhost") {
			t.Errorf("%s: %v", address, err)
		}
	}
	if endpoint.AnyAddress = true; endpoint.permit("tcp", "192.0.2.1:8080", nil) != nil {
		t.Error("a host that the user allowed was refused")
	}
}
