package stack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
)

// tornFiles counts the starts at which a Redis node found its append-only file cut short. Only its log tells.
func tornFiles(node *Node) int {
	log, _ := os.ReadFile(node.logPath())
	return bytes.Count(log, []byte("loaded anyway because aof-load-truncated"))
}

// rewriteFile replaces an append-only file that a kill cut short. Redis drops only the incomplete command, and keeps
// the start of its transaction. At the next start it would run that half of a script, which would look like a bug in
// the server.
func (r *Redis) rewriteFile(ctx context.Context, node *Node) error {
	client := r.Client(node)
	if err := client.BgRewriteAOF(ctx).Err(); err != nil {
		return fmt.Errorf("%s cannot rewrite its truncated append-only file: %w", node.Name, err)
	}
	return Await(ctx, node.Name+" to rewrite its truncated append-only file", func(ctx context.Context) error {
		info, err := client.InfoMap(ctx, "persistence").Result()
		if disk := info["Persistence"]; err == nil && (isRewriting(disk) || disk["aof_last_bgrewrite_status"] != "ok") {
			err = errors.New("the rewrite is under way, or has failed")
		}
		return err
	})
}

// isRewriting reads the persistence section of INFO.
func isRewriting(disk map[string]string) bool {
	return disk["aof_rewrite_in_progress"] != "0" || disk["aof_rewrite_scheduled"] != "0"
}
