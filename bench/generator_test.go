//go:build bench

package bench

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"seckillctl/chaos/stack"
	"seckillctl/internal/testenv"
)

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; keepalive_requests 100000000; default_type application/json;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server { listen %s; return 200 '{"success":false,"code":"sold_out","data":null}'; }
}`

// Every reply is tested against the first rule before it matches the second.
const nginxTarget = `url: http://%s
sale: {stock: 100}
buy:
  request: {path: "/buy?user={{user}}"}
  capture: {order: {json: data}}
  outcomes:
    - {is: won, json: {success: true}}
    - {is: sold_out, json: {code: sold_out}}
`

// TestGenerator counts the CPU time of each process while it sends and records. Like vegeta, seckillctl makes its
// report afterwards; a row of its own shows the whole command.
func TestGenerator(t *testing.T) {
	dir := t.TempDir()
	address, _ := startNginx(t)
	url, duration, target := "http://"+address+"/buy?user=1", length.String(), filepath.Join(dir, "target.yaml")
	write(t, target, fmt.Sprintf(nginxTarget, address))
	perCPUSecond := func(command func() *exec.Cmd, count func(output string) float64) func() float64 {
		return func() float64 {
			output, cpu := execute(t, command(), 0)
			return count(output) / cpu
		}
	}
	matching := func(pattern string) func(string) float64 {
		return func(output string) float64 {
			found := regexp.MustCompile(pattern).FindStringSubmatch(output)
			if found == nil {
				t.Fatalf("no %s in:\n%s", pattern, output)
			}
			count, _ := strconv.ParseFloat(found[1], 64)
			return count
		}
	}
	results := filepath.Join(dir, "vegeta.bin")
	var withReport float64

	race("requests per CPU second",
		contender{"seckillctl", func() float64 {
			const nobodyWon = 3
			out := t.TempDir()
			_, cpu := execute(t, onCore("1", "seckillctl", "run", "--target", target, "--qps", "max", "--duration", duration,
				"--connections", "64", "--users", "10000000", "--out", out), nobodyWon)
			report := readReport(t, out)
			requests := float64(report.Outcomes["sold_out"])
			withReport = requests / cpu
			return requests / (float64(report.Load.GeneratorCPU) / 1000)
		}},
		contender{"the same with start, check and reports", func() float64 { return withReport }},
		contender{"wrk", perCPUSecond(func() *exec.Cmd {
			return onCore("1", testenv.Program(t, "wrk", "wrk"), "-t1", "-c64", "-d"+duration, url)
		}, matching(`(\d+) requests in`))},
		contender{"bombardier", perCPUSecond(func() *exec.Cmd {
			return onCore("1", "bombardier", "-c64", "-d"+duration, "-l", "-pr", "-ojson", url)
		}, matching(`"req2xx":(\d+)`))},
		contender{"vegeta", perCPUSecond(func() *exec.Cmd {
			attack := onCore("1", "vegeta", "attack", "-rate=0", "-workers=64", "-max-workers=64", "-duration="+duration, "-output="+results)
			attack.Stdin = strings.NewReader("GET " + url + "\n")
			return attack
		}, func(string) float64 {
			output, _ := execute(t, exec.Command("vegeta", "report", "-type=json", results), 0)
			return matching(`"200":(\d+)`)(output)
		})},
	)
}

func startNginx(t *testing.T) (address string, pid int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir, address := t.TempDir(), listener.Addr().String()
	listener.Close()
	write(t, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(nginxConfig, address))
	nginx := onCore("0", testenv.Program(t, "nginx", "nginx-light"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait()
	})
	err = stack.Await(t.Context(), "nginx", func(context.Context) error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return address, nginx.Process.Pid
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
