package stack

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"seckillctl/internal/platform/wait"
)

func (n *Node) logPath() string { return filepath.Join(n.stack.options.LogDir, n.Name+".log") }

func (n *Node) openLog() (*os.File, error) {
	return os.OpenFile(n.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
}

// readLog returns the log from an offset on, and where it ends. Of a longer text it returns the last limit bytes,
// without the line that the limit cuts, since half a secret cannot be recognised.
func (n *Node) readLog(from, limit int64) (text []byte, end int64) {
	log, err := os.Open(n.logPath())
	if err != nil { // a part that is only an address has none
		return nil, from
	}
	defer log.Close()
	end, _ = log.Seek(0, io.SeekEnd) // it is a regular file
	start := max(from, end-limit)
	text, _ = io.ReadAll(io.NewSectionReader(log, start, end-start)) // a log is of use as far as it can be read
	if start > from {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text, end
}

// boundLog keeps a program that prints without end from filling the disk.
func (n *Node) boundLog() {
	const kept = 32 << 20
	for wait.Sleep(n.stack.running, 250*time.Millisecond) {
		if info, err := os.Stat(n.logPath()); err == nil && info.Size() > kept {
			freeStart(n.logPath(), info.Size()-kept)
		}
	}
}

// lastLines are the end of the log, without secrets.
func (n *Node) lastLines() []string {
	const tailBytes, tailLines, lineLength = 64 << 10, 15, 500
	tail, _ := n.readLog(0, tailBytes)
	text := strings.TrimSpace(n.stack.options.Printable(string(tail)))
	if text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(len(lines)-tailLines, 0):]
	for i, line := range lines {
		lines[i] = strings.ToValidUTF8(line[:min(len(line), lineLength)], "")
	}
	return lines
}

// logEnd is the end of an error message.
func (n *Node) logEnd() string {
	lines := n.lastLines()
	if lines == nil {
		return ""
	}
	name := n.logPath()
	if n.stack.options.LogDir == n.stack.dir { // that file is removed with the stack
		name = "its log"
	}
	return "\nthe end of " + name + ":\n  " + strings.Join(lines, "\n  ")
}

// SaveLogs stores in dir what the nodes have logged since the last call, without secrets.
func (s *Stack) SaveLogs(dir string) (err error) {
	const mostKept = 8 << 20
	for _, node := range s.Nodes() {
		var text []byte
		if text, node.logSaved = node.readLog(node.logSaved, mostKept); len(text) > 0 {
			masked := []byte(s.options.Printable(string(text)))
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, node.Name+".log"), masked, 0o644))
		}
	}
	return err
}
