package draft

import (
	"os"
	"strings"
	"testing"

	"seckillctl/internal/service/users"
)

func plainPlan(t testing.TB) string {
	text, err := os.ReadFile("testdata/plan.jmx")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAPlanBecomesSteps(t *testing.T) {
	from(t, plainPlan(t)).has("JSR223PreProcessor, which is neither run", "the CSV data set is not beside the plan",
		"url: http://127.0.0.1:8080", "file: accounts.csv columns: [userid, pass]", "cookies: true",
		"login:", `path: /enter form: {mobile: "{{userid}}", password: "{{pass}}"} follow: true`,
		`auth_token: {json: "$.data.token"}`,
		"prepare:", `{authorization: "Bearer {{auth_token}}", x-api-key: "${SHOP_API_KEY}"}`, `link: {matches: '"data":"(\w+)"'}`,
		"buy:", `path: "/seckill/{{link}}/go"`,
		`{user: "{{userid|number}}", note: "${{brace}}HOME} {{brace}}{{brace}}user}}", run: "${SHOP_GROOVY}"}`,
		`order: {json: "$.data.id"}`).lacks("/disabled", "exit()")
}

func TestAPlansDataSetGivesTheBuyers(t *testing.T) {
	for _, test := range []struct{ old, with, csv string }{
		{"", "", "1,SECRET1\n2,SECRET2\n"},
		{"", "", "\ufeff1;SECRET1\r\n2;SECRET2\r\n"},
		{">userId,pass<", "><", "USERID\tpass\n1\tSECRET1\n2\tSECRET2\n"},
		{`"ignoreFirstLine">false`, `"ignoreFirstLine">true`, "user,pw\n1,SECRET1\n2,SECRET2\n"},
	} {
		dir := t.TempDir()
		write(t, dir, "accounts.csv", test.csv)
		d := fromIn(t, dir, strings.Replace(plainPlan(t), test.old, test.with, 1)).lacks("also needs", "not beside")
		if _, err := d.load().ReadUsers(users.Want{Crowd: 1}); err != nil {
			t.Errorf("%q: %v", test.csv, err)
		}
	}
}
