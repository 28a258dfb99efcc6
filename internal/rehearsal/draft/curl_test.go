package draft

import (
	"os"
	"path/filepath"
	"testing"
)

const bashCurl = `curl 'http://127.0.0.1:8000/buy?a\[0\]=50%25' \
  -H 'Accept: */*' \
  -H 'content-type: application/json' \
  -b 'sessionid=SECRET' \
  --data-raw $'{\n"note":"it\'s \\"50%\\" ^ & \\\\ ok\u0021"}' \
  --compressed
`

const cmdCurl = `curl --url ^"http://127.0.0.1:8000/buy?a^\[0^\]=50^%^25^" ^
  -H ^"Accept: */*^" ^
  -H ^"content-type: application/json^" ^
  -b ^"sessionid=SECRET^" ^
  --data-raw ^"^{^

^\^"note^\^":^\^"it's ^\^\^\^"50^%^\^\^\^" ^^ ^& ^\^\^\^\ ok^!^\^"^}^"
`

const firefoxCurl = `curl.exe ^"http://127.0.0.1:8000/buy?a[0]=50^%25^" -X POST -H "Cookie: sessionid=SECRET" ` +
	`-H "Content-Type: application/json" --data-raw "{""note"":""it's \\""50%\\"" ^^ & \\\\ ok!""}"`

func TestEveryShellsCurlGivesTheSameStep(t *testing.T) {
	for _, text := range []string{bashCurl, cmdCurl, firefoxCurl} {
		from(t, text).has(`method: POST path: "/buy?a%5B0%5D=50%25" headers: {cookie: "sessionid={{sessionid}}"} ` +
			`json: {note: "it's \"50%\" ^ & \\ ok!"}`)
	}
}

func TestCurlOptions(t *testing.T) {
	for options, want := range map[string]string{
		`-sSLXPUT -d a=1 -d b=x+y`:                        `method: PUT path: /buy form: {a: "1", b: "x y"} follow: true`,
		`-G -d a=1 --data-urlencode 'b=x &y'`:             `method: GET path: "/buy?a=1&b=x%20%26y"`,
		`--json '{"a":[1,null,"true"]}'`:                  `headers: {accept: application/json} json: {a: [1, null, "true"]}`,
		`-d 'a=1&a=2'`:                                    `body: "a=1&a=2"`,
		`--form 'a="1"' -F password=SECRET`:               `name=\"a\"\r\n\r\n1\r\n`,
		`-u me:SECRET`:                                    `base64(username + ":" + password)`,
		`--header "Authorization: Bearer $HOME"`:          `authorization: "Bearer ${SHOP_HOME}"`,
		`-H 'X-Api-Key: SECRET'`:                          `x-api-key: "${SHOP_API_KEY}"`,
		`-H 'X-Trace: eyJhbGciSECRET.abcdefghi.jk'`:       `x-trace: "${SHOP_TRACE}"`,
		`-d 'data={"token":"SECRET x"}'`:                  `data: '{"token":"{{token}}"}'`,
		`--json '{"a":1e3,"b":"{\"pwd\":\"SECRET\"}"}'`:   `{\"pwd\":\"{{pwd}}\"}`,
		`-H content-type:text/xml -d '<pwd>SECRET</pwd>'`: `body: "<pwd>{{pwd}}</pwd>"`,
		`-H content-type:text/xml -d '<a key="SECRET"> <s:pwd t="x">SECRET2</s:pwd></a>'`: `<s:pwd t="x">{{pwd}}</s:pwd>`,
		`-H content-type:text/xml -d '<pwd><![CDATA[<SECRET>]]></pwd>'`:                   `<pwd><![CDATA[{{pwd}}]]></pwd>`,
		`-G -d eyJhbGciSECRET.abcdefghi.jk`:                                               `/buy?${SHOP_`,
		`-d 'a=1&eyJhbGciSECRETabcdefghijk=='`:                                            `body: "a=1&${SHOP_`,
		`--json '{"password":{"new":"SECRET","v":2}}'`:                                    `{new: "{{password_new}}", v: 2}`,
		`-d '{{a}}=${HOME}: #{{x}}'`:                                                      `"{{a}}": "${{brace}}HOME}: #{{brace}}{{brace}}x}}"`,
		"`\n -b jar.txt":                                                                  "cookies: true",
	} {
		from(t, "$ curl localhost/buy "+options).has(want)
	}
}

func TestRoutesInTheQueryOfAPHPScript(t *testing.T) {
	from(t, `curl 'localhost/index.php?route=checkout/cart/add' -d product_id=7
curl 'localhost/index.php?m=seckill&a=buy' -d 'num=1&timestamp=1767225600'
curl 'localhost/index.php?m=order&a=pay' -d way=card
`).has("buy is POST /index.php?m=seckill&a=buy; pay is POST /index.php?m=order&a=pay",
		"int(now_ms() / 1000)", `num: "{{quantity}}"`)
}

func TestNothingInACommandIsRunOrRead(t *testing.T) {
	dir := t.TempDir()
	secret, ran := write(t, dir, "secret", "a=SECRET"), filepath.Join(dir, "ran")
	fromIn(t, dir, "touch "+ran+"; curl localhost/buy -d @"+secret+" -H \"a: $(touch "+ran+")\" -H @"+secret).
		has("a command other than curl", "stands for what the shell would fill in", "would read from a file")
	if _, err := os.Stat(ran); err == nil {
		t.Error("a command was run")
	}
}

func TestWhatACommandDoesNotSayIsLeftToDo(t *testing.T) {
	from(t, `curl "$BASE/buy" -d a=1`).has("Set url", "who the buyer is", "# url:", "path: /buy")
}
