//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/internal/platform/testenv"
)

// TestSoldOut counts the CPU time of the one process that answers. wrk sends each the same buys, with real tokens.
// There are many buyers, since one would be throttled whenever the sold-out flag is not set.
func TestSoldOut(t *testing.T) {
	testenv.Program(t, "redis-server", "redis-server")
	address, pid, tokens := startServer(t, "seckillctl")
	contenders := []contender{replies(t, "reference", address, pid, tokens)}
	address, pid = startNginx(t, nginxConfig)
	contenders = append(contenders, replies(t, "nginx", address, pid, tokens))
	if *earlier != "" {
		address, pid, tokens = startServer(t, *earlier)
		contenders = append(contenders, replies(t, "the earlier build", address, pid, tokens))
	}
	compare("sold-out replies per CPU second", contenders...)
}

const buyersInTurn = `local buys, last = {}, 0
function init()
  for line in io.lines(%q) do
    buys[#buys + 1] = wrk.format("POST", nil, {authorization = "Bearer " .. line:match(",(.*)")})
  end
end
function request()
  last = last %% #buys + 1
  return buys[last]
end`

func replies(t *testing.T, name, address string, pid int, tokens string) contender {
	script := filepath.Join(t.TempDir(), "buy.lua")
	write(t, script, fmt.Sprintf(buyersInTurn, tokens))
	cpu := func() float64 {
		times, err := (&process.Process{Pid: int32(pid)}).Times()
		if err != nil {
			t.Fatal(err)
		}
		return times.User + times.System
	}
	return contender{name, func() float64 {
		before := cpu()
		output, _ := execute(t, onCore("1", testenv.Program(t, "wrk", "wrk"),
			"-t1", "-c64", "-d"+length.String(), "-s", script,
			"http://"+address+"/sales/1/buy?quantity=1"), 0)
		count, _ := strconv.ParseFloat(regexp.MustCompile(`(\d+) requests in`).FindStringSubmatch(output)[1], 64)
		return count / (cpu() - before)
	}}
}

// startServer serves one unit, which the first request wins.
func startServer(t *testing.T, program string) (address string, pid int, tokenFile string) {
	serve := onCore("0", program, "serve", "--stock", "1", "--users", "20000")
	stdout, err := serve.StdoutPipe()
	if err == nil {
		err = serve.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = serve.Process.Signal(os.Interrupt)
		_ = serve.Wait()
	})
	for lines := bufio.NewScanner(stdout); tokenFile == "" && lines.Scan(); {
		if words := strings.Fields(lines.Text()); words[0] == "server-1" {
			address = strings.TrimPrefix(words[1], "http://")
		} else if words[0] == "seckillctl" {
			tokenFile = filepath.Join(filepath.Dir(words[len(words)-1]), "tokens.csv")
		}
	}
	nodes, _ := (&process.Process{Pid: int32(serve.Process.Pid)}).Children()
	for _, node := range nodes {
		if words, _ := node.Cmdline(); strings.Contains(words, "--role api") {
			return address, int(node.Pid), tokenFile
		}
	}
	t.Fatalf("%s started no API instance", program)
	return "", 0, ""
}
