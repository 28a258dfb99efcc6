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
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/testenv"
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

// testbed is an nginx on one core, for generators on the other. Each is measured by the CPU time of its process while it
// sends and records.
type testbed struct {
	*testing.T
	program, address, url, target string
}

func newTestbed(t *testing.T) testbed { return newTestbedWith(t, nginxConfig) }

func newTestbedWith(t *testing.T, config string) testbed {
	address, _ := startNginx(t, config)
	f := testbed{t, "seckillctl", address, "http://" + address + "/buy?user=1", filepath.Join(t.TempDir(), "target.yaml")}
	write(t, f.target, fmt.Sprintf(nginxTarget, address))
	return f
}

// rehearse returns the requests that were answered, the CPU seconds of the load, and the process that has ended.
func (f testbed) rehearse(qps string, length time.Duration, users int) (requests, cpu float64, _ *os.ProcessState) {
	const nobodyWon = 3
	out := f.TempDir()
	command := onCore("1", f.program, "run", "--target", f.target, "--qps", qps, "--duration", length.String(),
		"--connections", "64", "--users", strconv.Itoa(users), "--out", out)
	execute(f.T, command, nobodyWon)
	report := readReport(f.T, out)
	return float64(report.Outcomes["sold_out"]), float64(report.Load.GeneratorCPU) / 1000, command.ProcessState
}

func (f testbed) count(pattern, output string) float64 {
	found := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if found == nil {
		f.Fatalf("no %s in:\n%s", pattern, output)
	}
	count, _ := strconv.ParseFloat(found[1], 64)
	return count
}

func (f testbed) peer(name, pattern string, words ...string) contender {
	return contender{name, func() float64 {
		output, cpu := execute(f.T, onCore("1", append(words, f.url)...), 0)
		return f.count(pattern, output) / cpu
	}}
}

func (f testbed) wrk() contender {
	return f.peer("wrk", `(\d+) requests in`, testenv.Program(f, "wrk", "wrk"), "-t1", "-c64", "-d"+length.String())
}

func (f testbed) vegeta(rate string) contender {
	results := filepath.Join(f.TempDir(), "vegeta.bin")
	return contender{"vegeta", func() float64 {
		attack := onCore("1", "vegeta", "attack", "-rate="+rate, "-workers=64", "-max-workers=64",
			"-duration="+length.String(), "-output="+results)
		attack.Stdin = strings.NewReader("GET " + f.url + "\n")
		_, cpu := execute(f.T, attack, 0)
		output, _ := execute(f.T, exec.Command("vegeta", "report", "-type=json", results), 0)
		return f.count(`"200":(\d+)`, output) / cpu
	}}
}

const distinctBuyers = 10_000_000

// Like vegeta, seckillctl makes its report after the load; a row of its own shows the whole command.
func TestGenerator(t *testing.T) {
	f := newTestbed(t)
	var withReport float64
	contenders := []contender{
		{"seckillctl", func() float64 {
			requests, cpu, whole := f.rehearse("max", *length, distinctBuyers)
			withReport = requests / (whole.UserTime() + whole.SystemTime()).Seconds()
			return requests / cpu
		}},
		{"the same with start, check and reports", func() float64 { return withReport }},
		f.wrk(),
		f.peer("bombardier", `"req2xx":(\d+)`, "bombardier", "-c64", "-d"+length.String(), "-l", "-pr", "-ojson"),
		f.vegeta("0"),
	}
	if old := f; *earlier != "" {
		old.program = *earlier
		contenders = slices.Insert(contenders, 2, contender{"the earlier build", func() float64 {
			requests, cpu, _ := old.rehearse("max", *length, distinctBuyers)
			return requests / cpu
		}})
	}
	compare("requests per CPU second", contenders...)
}

// TestHTTP2 has 64 requests under way, on 4 connections.
func TestHTTP2(t *testing.T) {
	f := newTestbedWith(t, strings.Replace(nginxConfig, "listen %s", "listen %s http2", 1))
	write(t, f.target, fmt.Sprintf(nginxTarget, f.address)+"protocol: http2\nstreams: 16\n")
	compare("HTTP/2 requests per CPU second",
		contender{"seckillctl", func() float64 {
			requests, cpu, _ := f.rehearse("max", *length, distinctBuyers)
			return requests / cpu
		}},
		f.peer("h2load", `(\d+) 2xx`, testenv.Program(t, "h2load", "nghttp2-client"), "-c4", "-m16",
			fmt.Sprint("-D", length.Milliseconds(), "ms")))
}

// TestMemory takes the peak of the whole command. Even the short run sends every buyer.
func TestMemory(t *testing.T) {
	const rate, buyers, short = "50000", 100_000, 2 * time.Second
	f := newTestbed(t)
	peak := func(name string, length time.Duration) contender {
		return contender{name, func() float64 {
			_, _, whole := f.rehearse(rate, length, buyers)
			return float64(peakBytes(whole)) / 1e3
		}}
	}
	compare("peak memory in kB", peak("1,000,000 requests", 10*short), peak("100,000 requests", short))
}

func startNginx(t *testing.T, config string) (address string, pid int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir, address := t.TempDir(), listener.Addr().String()
	listener.Close()
	write(t, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(config, address))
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
