package stack

import (
	"context"
	"log"
	"os"
	"testing"
)

// TestMain lets a stack run this program as its NATS or its emulated Redis, as it would run seckillctl.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == ChildCommand {
		log.Fatal(RunChild(context.Background(), os.Args[2], os.Args[3])) // it returns only if it fails
	}
	m.Run()
}

func testProgram(t *testing.T) string {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	return program
}
