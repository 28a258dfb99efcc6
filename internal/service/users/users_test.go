package users_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"seckillctl/internal/service/internal/sample"
)

const (
	byHeader   = "{file: users.csv}"
	byColumns  = "{file: users.csv, columns: [user, token]}"
	onlyTokens = "{file: users.csv, columns: [token]}"
)

func usersTarget(users string) string {
	return sample.Head + "users: " + users + "\n" + sample.Buy(`{path: /, headers: {authorization: "{{token}}"}}`)
}

// eightRows fills in format for the numbers 1 to 8, which stand wherever it has a #.
func eightRows(format string) string {
	var rows strings.Builder
	for n := 1; n <= 8; n++ {
		rows.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(n)))
	}
	return rows.String()
}

func TestUsersFilesAsPeopleSaveThem(t *testing.T) {
	pairs, tokens := eightRows("100#,tok-#f\n"), eightRows("tok-#f\n")
	named, anonymous := eightRows("100#=tok-#f "), eightRows("row #=tok-#f ")
	utf16, err := unicode.UTF16(unicode.LittleEndian,
		unicode.UseBOM).NewEncoder().String("user\ttoken\r\n" + eightRows("100#\ttok-#f\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ users, file, want string }{
		"header":              {byHeader, "user,token\n" + pairs, named},
		"BOM and other names": {byHeader, "\ufeffUser ID, TOKEN\n" + pairs, named},
		"UTF-16 with tabs":    {byHeader, utf16, named},
		"title and other columns": {byHeader,
			"Users, spring\n\ntoken;city;user_id\n" + eightRows("tok-#f;\"a;b\";100#;\n") + ";;\n", named},
		"JMeter":                {byColumns, eightRows("100#,tok-#f\r\n"), named},
		"quoted, with bars":     {byColumns, eightRows("\"100#\"| \"tok-#f\"\n\n"), named},
		"title above columns":   {byColumns, "Spring sale\n" + pairs, named},
		"header beats columns":  {byColumns, "token,user\n" + eightRows("tok-#f,100#\n"), named},
		"tokens":                {onlyTokens, strings.TrimSpace(tokens), anonymous},
		"tokens under a header": {onlyTokens, "Spring sale\nToken\n" + tokens, anonymous},
		"tokens with a bar":     {onlyTokens, eightRows("#|tok\n"), eightRows("row #=#|tok ")},
		"a token with no digit": {onlyTokens, strings.Replace(tokens, "1", "a", 1),
			strings.Replace(anonymous, "-1", "-a", 1)},
		"an odd first buyer": {byColumns, "user,token\n" + strings.Replace(pairs, "1001", "admin", 1),
			strings.Replace(named, "1001", "admin", 1)},
		"long ids, leading zeros": {byColumns, eightRows("00900719925474099#,tok-#f\n"),
			eightRows("00900719925474099#=tok-#f ")},
	} {
		t.Run(name, func(t *testing.T) {
			shop, vars := sample.FirstPurchase(t, usersTarget(c.users), c.file)
			var got strings.Builder
			for buyer := range shop.Users.Roster.Count {
				vars.Set(buyer, 1, 0)
				received, _ := sample.AsReceived(t, shop.Buy, vars)
				fmt.Fprintf(&got, "%s=%s ", shop.Users.Roster.Name(buyer), received.Header.Get("authorization"))
			}
			if got.String() != c.want {
				t.Errorf("\n got %s\nwant %s", &got, c.want)
			}
		})
	}
}

func TestRowsThatAreNoBuyersAreRefused(t *testing.T) {
	pairs, tokens := eightRows("100#,tok-#f\n"), eightRows("tok-#f\n")
	const notABuyer = "users.csv:1: this row looks like a title or a header"
	for name, c := range map[string]struct{ users, file, want string }{
		"another header":        {byColumns, "id,jwt\n" + pairs, notABuyer},
		"a Chinese header":      {byColumns, "用户,令牌\n" + pairs, notABuyer},
		"half a header":         {byColumns, "user_id,jwt\n1,tok-1f\n2,tok-2f\n", notABuyer},
		"a header above tokens": {onlyTokens, "access_token\n" + tokens, notABuyer},
		"titles above tokens":   {onlyTokens, "Export 2026\nby the shop\n" + tokens, notABuyer},
		"a total":               {byColumns, pairs + "Total,8\n", "users.csv:9: this last row is unlike the buyers"},
		"a client's row count": {onlyTokens, tokens + "(8 rows)\n",
			"users.csv:9: this last row is unlike the buyers"},
		"two files joined": {byHeader, "user,token\n" + pairs + "user,token\n9,tok-9f\n",
			"users.csv:10: the header is here again"},
		"a column too many":     {onlyTokens, pairs, "users.csv:1: 2 values, but the columns are token"},
		"the first lacks one":   {byColumns, "1000\n" + pairs, `users.csv:1: the column "token" has no value`},
		"NULL":                  {byColumns, "1000,NULL\n" + pairs, `users.csv:1: the column "token" has no value`},
		"a spreadsheet's error": {byColumns, pairs + "#N/A,tok-9f\n", `users.csv:9: the column "user" has no value`},
		"a line break": {byColumns, pairs + "9,\"tok-9f\r\nX-Extra: 1\"\n",
			`users.csv:9: the column "token" holds a line break`},
		"a tab": {onlyTokens, eightRows("100#\ttok-#f\n"),
			`users.csv:1: the column "token" holds a line break, a tab`},
		"a stray quote": {byColumns, pairs + "9,tok-\"9f\n", "users.csv:9: bare \" in non-quoted-field"},
		"a rounded id": {byColumns, eightRows("9.00#E+15,tok-#f\n"),
			"users.csv:1: the user id 9.001E+15 was rounded"},
		"grouped digits": {byColumns, eightRows("\"1,00#\",tok-#f\n"),
			"users.csv:1: the user id 1,001 is a formatted number"},
		"a decimal point": {byColumns, eightRows("100#.0,tok-#f\n"),
			"users.csv:1: the user id 1001.0 is a formatted number"},
		"full-width digits": {byColumns, "１０,tok-0f\n" + pairs,
			"users.csv:1: the user id １０ is a formatted number"},
		"one buyer twice": {byColumns, pairs + "1002,tok-9f\n", "users.csv:9: this buyer is on line 2 too"},
		"one token twice": {onlyTokens, tokens + "tok-3f\n", "users.csv:9: this buyer is on line 3 too"},
		"one column twice": {byHeader, "user,token,Token\n" + eightRows("#,tok-#f,tok-#g\n"),
			`two columns called "token"`},
		"no header": {byHeader, pairs, "set users.columns"},
		"a misspelt variable": {byHeader, "user,tokens\n" + pairs,
			`shop.yaml:5: unknown variable "token"; the nearest is "tokens"`},
		"nobody":                 {byHeader, "user,token\n", "users.csv: too few users: there are 0"},
		"a file that is missing": {"{file: other.csv}", "", "other.csv: cannot read the file"},
	} {
		t.Run(name, func(t *testing.T) {
			shop, err := sample.Load(t, usersTarget(c.users), c.file)
			if err != nil {
				t.Fatal(err)
			}
			err = sample.ReadUsers(shop, 100, false)
			if sample.WantRefusal(t, err, c.want); strings.Contains(fmt.Sprint(err), "tok-") {
				t.Errorf("a token is shown: %v", err)
			}
		})
	}
}

func TestAUsersFileThatNoRequestUsesIsRefused(t *testing.T) {
	shop, err := sample.Load(t, sample.Head+"users: "+onlyTokens+"\n"+sample.Buy("{path: /}"), eightRows("tok-#f\n"))
	if err != nil {
		t.Fatal(err)
	}
	sample.WantRefusal(t, sample.ReadUsers(shop, 5, false), "shop.yaml:3: no request uses a column", "{{token}}")
}

func TestLateBuyersAreSetAside(t *testing.T) {
	for _, c := range []struct {
		users                string
		asked, crowd, latest int
	}{
		{"{from: 1}", 1000, 1000, 1020},
		{"{late: 3}", 1000, 1000, 1003},
		{"{from: 501, count: 5000}", 1000, 1000, 1520},
		{"{count: 1000}", 1000, 980, 1000},
		{"{count: 50}", 1000, 40, 50},
		{"{count: 2}", 1000, 1, 2},
		{byColumns, 3, 3, 8},
	} {
		shop, err := sample.Load(t, sample.Head+"users: "+c.users+"\n"+sample.Buy(`{path: "/{{user}}"}`),
			eightRows("#,tok-#f\n"))
		if err == nil {
			err = sample.ReadUsers(shop, c.asked, false)
		}
		if err != nil {
			t.Fatal(err)
		}
		if roster := shop.Users.Roster; shop.Users.Crowd != c.crowd ||
			roster.Name(roster.Count-1) != fmt.Sprint(c.latest) {
			t.Errorf("%+v: got %+v", c, shop.Users)
		}
	}
}

func TestTooFewUsersForTheCrowdThatWasAskedFor(t *testing.T) {
	for users, where := range map[string]string{byColumns: "users.csv: ", "{count: 8}": "shop.yaml:3: "} {
		shop, err := sample.Load(t, sample.Head+"users: "+users+"\n"+sample.Buy(`{path: "/{{user}}"}`),
			eightRows("#,tok-#f\n"))
		if err != nil {
			t.Fatal(err)
		}
		sample.WantRefusal(t, sample.ReadUsers(shop, 9, true),
			where+"too few users: there are 8 and the scenario asks for 9", "--users 8")
	}
}

func TestUsersIDNamesTheColumnOfTheBuyersIDs(t *testing.T) {
	pairs := eightRows("100#,tok-#f\n")
	for name, c := range map[string]struct{ users, file, path, want string }{
		"a header":           {"id: UID", "Uid,token\n" + pairs, "/{{uid}}/{{user}}", "/1001/1001"},
		"declared columns":   {"id: uid, columns: [uid, token]", pairs, "/{{user}}/{{token}}", "/1001/tok-1f"},
		"no request uses it": {"id: 编号", "编号,token\n" + pairs, "/{{token}}", "/tok-1f"},
		"it beats user_id":   {"id: uid", "uid,user_id\n" + pairs, "/{{user}}", "/1001"},
		"a column user too":  {"id: uid", "user,uid\n" + eightRows("ann#,100#\n"), "/{{user}}", "/ann1"},
	} {
		t.Run(name, func(t *testing.T) {
			text := sample.Head + "users: {file: users.csv, " + c.users + "}\n" + sample.Buy(`{path: "`+c.path+`"}`)
			shop, vars := sample.FirstPurchase(t, text, c.file)
			received, _ := sample.AsReceived(t, shop.Buy, vars)
			roster := shop.Users.Roster
			if roster.Anonymous || roster.Name(7) != "1008" || received.URL.Path != c.want {
				t.Errorf("got the path %s and the buyers %+v", received.URL.Path, roster)
			}
			if shown := shop.Secrets.Mask("1008"); shown != "1008" {
				t.Errorf("an id is shown as %s", shown)
			}
		})
	}
}

func TestUsersIDThatNamesNoColumnIsRefused(t *testing.T) {
	pairs := eightRows("100#,tok-#f\n")
	for _, c := range []struct{ users, file, want string }{
		{"{file: users.csv, id: uuid}", "uid,token\n" + pairs, `no column "uuid"; its columns are uid, token`},
		{"{file: users.csv, id: uuid}", "user,token\n" + pairs, "its columns are user, token"},
		{"{file: users.csv, id: uid}", pairs, `no header with a column "uid"`},
		{"{file: users.csv, id: uuid, columns: [uid, token]}", pairs, "choose from uid, token"},
		{"{id: uid}", "", "add file"},
	} {
		shop, err := sample.Load(t, usersTarget(c.users), c.file)
		if err == nil {
			err = sample.ReadUsers(shop, 100, false)
		}
		if sample.WantRefusal(t, err, "shop.yaml:3: users.id: ", c.want); strings.Contains(fmt.Sprint(err), "tok-") {
			t.Errorf("a token is shown: %v", err)
		}
	}
}
