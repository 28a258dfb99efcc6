package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
)

func TestPartsStartInOrderWithTheirOwnFilesAndVariables(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, yamlKeys{
		"cache":  `{is: redis, start: true, password: "p@ss$/word", init: echo init >>steps}`,
		"api":    "{is: server, run: ./tinyshop, files: {conf/shop.conf: shop.tmpl}, after: writer}",
		"writer": "{" + strings.Replace(tinyWorker, "./tinyshop", `"echo writer >>steps; exec ./tinyshop"`, 1) + "}",
	}, yamlKeys{
		"reset":   `'! curl -s --noproxy "*" $SECKILL_API_URL && echo reset >>steps && echo $SECKILL_CACHE_URL'`,
		"setup":   tinyTarget["setup"] + " && echo setup >>steps && echo $SECKILL_CACHE_PORT >direct",
		"warm_up": "500ms",
	})
	u.write("conf/shop.conf", "the user's own")
	u.write("shop.tmpl", "\ufeffSHOP_LISTEN=127.0.0.1:${SECKILL_API_PORT}\r\nSHOP_REDIS=127.0.0.1:${SECKILL_CACHE_PORT}\r\n"+
		"SHOP_PASSWORD=${SECKILL_CACHE_PASSWORD}\r\nSHOP_KEPT=$${SPRING}\r\n")
	r := u.run(exitPass, onParts("--duration 1s")...).result().wantOutcome("won", 100)
	r.want(strings.HasSuffix(r.Run.Parts["cache"], "standalone"), "the version of Redis", r.Run.Parts)

	if steps := strings.Fields(u.read("steps")); strings.Join(steps, " ") != "init writer reset writer setup setup" {
		t.Errorf("the steps were %v", steps)
	}
	log := u.read("runs/latest/logs/api.log")
	wantInOrder(t, log, []string{"SHOP_KEPT=${SPRING}", "opened after buys: 0", "opened after buys: 50"})
	logs := log + u.read("runs/latest/logs/writer.log") + u.read("runs/latest/logs/reset.log")
	for _, unwanted := range []string{"SECKILL_", "SHOP_REDIS=127.0.0.1:" + u.read("direct"), "word"} {
		if strings.Contains(logs, unwanted) {
			t.Errorf("the logs have %q:\n%s", unwanted, logs)
		}
	}
	if own := u.read("conf/shop.conf"); own != "the user's own" {
		t.Errorf("the user's file now holds %q", own)
	}
}

func TestAPartThatCrashesAfterAFaultIsNamedWithItsLog(t *testing.T) {
	t.Parallel()
	for restart, exit := range map[string]int{"no": exitFail, "always": exitPass} {
		t.Run(restart, func(t *testing.T) {
			t.Parallel()
			u := newTinyShop(t, yamlKeys{
				"cache":  "{is: redis, start: true, password: very-secret}",
				"writer": "{" + tinyWorker + ", restart: " + restart + "}",
			}, nil)
			run := u.run(exit, onParts("--duration 5s --fault kill:cache@1s+1s")...).prints("giving up on the password ***")
			r := run.result().wantLanded("kill")
			r.want(len(r.Exits) == 1 && r.Exits[0].Part == "writer" && r.Exits[0].How == "exit status 7",
				"the exit of the writer", r.Exits)
		})
	}
}

func TestAServiceThatGoesRoundTheProxyNeverPasses(t *testing.T) {
	t.Parallel()
	own, proxy := startShopRedis(t).Options().Addr, unusedAddress(t)
	api := func(redis string) string {
		return fmt.Sprintf(`{is: server, run: ./tinyshop, env: {%s, SHOP_REDIS: "%s"}}`, tinyListen, redis)
	}
	cache := fmt.Sprintf(`{is: redis, address: "%s", proxy: "%s"}`, own, proxy)
	u := newTinyShop(t, yamlKeys{"cache": cache, "api": api(own)}, nil)
	u.run(exitInconclusive, onParts("--duration 500ms")...).result().wantReason("round", "cache", proxy)
	u.run(exitPass, "doctor", "--target", "target.yaml", "--setup", "--try").printsLine("warn", "proxies", "cache")

	u.writeParts(yamlKeys{"cache": cache, "api": api(proxy)}, nil)
	u.run(exitPass, onParts("--fault redis-latency@500ms+500ms --fault redis-script-flush@2s")...).
		result().wantLanded("redis-latency", "redis-script-flush")
	u.run(exitPass, "doctor", "--target", "target.yaml", "--setup", "--try").printsLine("ok", "proxies")

	// A worker that uses the proxy must not hide a server that does not.
	unused := strings.Replace(api(own), "SHOP_REDIS", `SHOP_UNUSED: "${SECKILL_CACHE_URL}", SHOP_REDIS`, 1)
	u.writeParts(yamlKeys{"cache": `{is: redis, address: "` + own + `"}`, "api": unused, "w": "{" + tinyWorker + "}"}, nil)
	u.run(exitInconclusive, onParts("--fault redis-latency@1s+500ms")...).result().wantReason("api", "round", "cache")

	// The kill of a Redis that the service does not use must not count as survived.
	u.writeParts(yamlKeys{"api": api(own)}, yamlKeys{"audit": "{orders: {http: /orders}}"})
	u.run(exitInconclusive, onParts("--fault redis-master-kill@1s+500ms")...).result().wantReason("round", "cache")
}

func TestAPartThatCannotStartIsExplainedBeforeAnyLoad(t *testing.T) {
	t.Parallel()
	taken := startShopRedis(t).Options().Addr
	for name, c := range map[string]struct {
		parts  yamlKeys
		tokens []string
	}{
		"not installed": {yamlKeys{"api": "{is: server, run: no-such-java}"}, []string{"api", "no-such-java", "not found"}},
		"never listens": {
			yamlKeys{"api": `{is: server, run: "echo booting; sleep 600"}`}, []string{"api", "SECKILL_API_PORT", "booting"},
		},
		"no ready line": {
			yamlKeys{"w": `{is: worker, run: "echo booting; sleep 600", ready: {log: started}}`}, []string{"started", "booting"},
		},
		"in the background": {yamlKeys{"w": `{is: worker, run: "cd $SECKILL_W_DIR; sleep 600 &"}`}, []string{"foreground"}},
		"port in use": {
			yamlKeys{"api": `{is: server, run: ./tinyshop, address: "` + taken + `"}`}, []string{taken, "another program"},
		},
		"proxy in use": {yamlKeys{"cache": `{is: redis, start: true, proxy: "` + taken + `"}`}, []string{"parts.cache.proxy"}},
		"failing init": {
			yamlKeys{"cache": `{is: redis, start: true, init: "echo no table; exit 3"}`}, []string{"parts.cache.init", "no table"},
		},
		"nothing there": {
			yamlKeys{"cache": `{is: redis, address: "` + unusedAddress(t) + `"}`}, []string{"parts.cache.address"},
		},
		"no folder": {yamlKeys{"w": "{is: worker, run: ./tinyshop, dir: nowhere}"}, []string{"parts.w.dir"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := yamlKeys{}
			if slices.Contains(c.tokens, "booting") {
				target["command_timeout"] = "3s"
			}
			u := newTinyShop(t, c.parts, target)
			r := u.run(exitCannotRun, onParts("")...).complains(c.tokens...).report()
			r.want(r.Load.Sent == 0, "no load", r.Load)
			u.run(exitCannotRun, "doctor", "--target", "target.yaml").prints(c.tokens[0])
		})
	}
}

func TestAFailingSQLFileNamesItsLine(t *testing.T) {
	t.Parallel()
	for _, db := range []string{"mysql", "postgres"} {
		t.Run(db, func(t *testing.T) {
			t.Parallel()
			userWithDatabase(t, db)
			u := newTinyShop(t, yamlKeys{
				"db": "{is: " + db + `, start: true, user: root, password: "it's\\odd", database: my-shop, init: schema.sql}`,
			}, nil)
			u.write("schema.sql", "\ufeffCREATE DATABASE other;\r\nCREATE TABLE a (note text);\r\n"+
				"INSERT INTO a VALUES ('秒杀; 🛒');\r\n\r\nINSERT INTO missing VALUES (1);\r\n")
			u.run(exitCannotRun, onParts("")...).complains("parts.db.init", "schema.sql:5", "missing")
		})
	}
}

func TestAFaultThatFitsNoPartOrSeveralIsRefused(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, yamlKeys{"mq": `{is: kafka, address: "127.0.0.1:9"}`}, nil)
	for fault, tokens := range map[string][]string{
		"db-kill":                {"no part", "mysql"},
		"kill":                   {"several", "api", "cache"},
		"kill:apy":               {"apy", "api"},
		"db-kill:cache":          {"cache", "redis"},
		"queue-kill":             {"mq", "only an address"},
		"latency:mq":             {"proxy", "SECKILL_MQ_PORT"},
		"redis-replica-kill":     {"start: sentinel"},
		"redis-mastr-kill:cache": {"redis-master-kill"},
	} {
		u.run(exitBadInput, onParts("--fault "+fault+"@1s")...).complains(tokens...)
	}
	u.run(exitBadInput, "chaos", "--target", "target.yaml").complains("redis-master-kill", "server-pause", "storm")
}

func TestAFaultOfTheTargetFileWinsOverABuiltInOne(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, nil, yamlKeys{"faults": `{server-kill: {inject: touch own, confirm: test -e own}, ` +
		`"kill:api": {inject: touch named, confirm: test -e named}}`})
	r := u.run(exitPass, onParts("--fault server-kill@500ms+200ms --fault kill:api@1s+200ms")...).result()
	r.wantLanded("server-kill", "kill:api").wantOutcome("won", 300)
}

func TestCapacityKeepsThePartsRunningBetweenSteps(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, yamlKeys{"cache": "{is: redis, start: true, init: echo init >>steps}"},
		yamlKeys{"reset": "echo reset >>steps"})
	u.run(exitPass, strings.Fields("capacity sale.yaml --target target.yaml --qps 20 --max-qps 40 --duration 1s "+
		"--p99 10s --out search")...)
	if steps := u.read("steps"); strings.Count(steps, "init") != 1 || strings.Count(steps, "reset") < 2 {
		t.Errorf("the steps were %q", steps)
	}
	if log := u.read("search/step-02/logs/api.log"); strings.Count(log, "opened") != 1 {
		t.Errorf("the second step's log is not its own:\n%s", log)
	}
}

func TestSIGKILLLeavesNoPart(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, yamlKeys{"w": `{is: worker, run: "sleep 600 & sleep 600", dir: "${SECKILL_W_DIR}"}`}, nil)
	run := u.start(onParts("--fault pause:w@300ms+1m")...).awaitPhase("inject")
	if u.nodes()["w"] == nil {
		t.Fatalf("the worker is not among %v", u.nodes())
	}
	u.must(run.command.Process.Kill())
	_ = run.command.Wait()
	u.awaitNoLeftovers()

	u.writeParts(nil, yamlKeys{"reset": `'cd "$SECKILL_API_DIR"; touch "$OLDPWD/resetting"; sleep 600'`})
	run = u.start(onParts("")...)
	u.awaitFile("resetting")
	u.must(run.command.Process.Kill())
	_ = run.command.Wait()
	u.awaitNoLeftovers()
}

func TestResetEmptiesTheQueuesOfAStartedBroker(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "rabbitmq-server", "rabbitmq-server")
	const fill = `api() { curl -fsS --noproxy '*' -H content-type:application/json -X $1 "$SECKILL_MQ_MANAGEMENT_URL/api/$2" -d "$3"; }
api PUT queues/%2F/orders '{"durable": true}'
api POST exchanges/%2F/amq.default/publish '{"routing_key": "orders", "payload": "old", "payload_encoding": "string", "properties": {}}'
`
	target := yamlKeys{"audit": `{backlog: {rabbitmq: "${SECKILL_MQ_URL}", queue: orders}}`}
	parts := yamlKeys{"mq": "{is: rabbitmq, start: true, init: sh fill.sh}"}
	u := newTinyShop(t, parts, target.with(yamlKeys{"reset": `"true"`}))
	u.write("fill.sh", fill)
	u.run(exitPass, onParts("--duration 500ms")...).result().wantBacklog(0)
	wantInOrder(t, u.read("runs/latest/logs/parts.mq.init.log"), []string{`"routed":true`})
}

func TestAScriptInTheScratchFolderFindsTheWrittenFileBesideIt(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, yamlKeys{"w": "{is: worker, run: sh w.sh, files: {settings: w.tmpl}, ready: {log: read}}"}, nil)
	u.write("w.sh", `echo read "$(cat "$(dirname "$(realpath "$0")")/settings")"; sleep 600`)
	u.write("settings", "the user's own")
	u.write("w.tmpl", "the template")
	u.run(exitPass, onParts("--duration 200ms")...)
	wantInOrder(t, u.read("runs/latest/logs/w.log"), []string{"read the template"})
}

func TestFaultsReachAProgramThatLeavesItsProcessGroup(t *testing.T) {
	t.Parallel()
	api := strings.Replace(tinyParts["api"], "./tinyshop", `'shop=$PWD/tinyshop; cd "$SECKILL_API_DIR"; timeout 600 "$shop"; true'`, 1)
	u := newTinyShop(t, yamlKeys{"api": api}, nil)
	r := u.run(exitPass, onParts("--duration 5s --fault server-pause@500ms+1s --fault server-kill@2s+500ms")...).result()
	r.want(r.Latency.Max >= 900 && r.Faults[1].Errors > 0, "buyers who wait for the pause, and fail in the kill", r.Faults)
}

func TestARedisThatTheUserBringsIsAskedForItsMaster(t *testing.T) {
	t.Parallel()
	master, daemon := startShopRedis(t), testenv.NewDaemon(t)
	sentinel := "127.0.0.1:" + daemon.Port()
	config := fmt.Sprintf("bind %s\nsentinel monitor mine %s 1\n",
		strings.Replace(sentinel, ":", "\nport ", 1), strings.Replace(master.Options().Addr, ":", " ", 1))
	u := newTinyShop(t, yamlKeys{"cache": `{is: redis, address: "` + sentinel + `"}`},
		yamlKeys{"teardown": `echo "$SECKILL_CACHE_MASTER" >name`})
	u.must(os.WriteFile(filepath.Join(daemon.Dir, "sentinel.conf"), []byte(config), 0o600))
	daemon.Start(testenv.Program(t, "redis-server", "redis-server"), []string{"sentinel.conf", "--sentinel"}, nil)
	testenv.Eventually(t, "the sentinel to listen", func() bool {
		conn, err := net.Dial("tcp", sentinel)
		return err == nil && conn.Close() == nil
	})
	u.run(exitPass, onParts("--fault redis-latency@500ms+500ms --fault redis-script-flush@2s")...)
	u.run(exitFail, onParts("--settle 1s --fault redis-wipe@1s")...)
	if name := u.read("name"); name != "mine\n" {
		t.Errorf("the master is called %q", name)
	}
}
