package sqltext

import (
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	for _, c := range []struct {
		dialect         Dialect
		statement, want string
	}{
		{MySQL, "SELECT o.`a``b`, 订单 # note\n-- note\nFROM t", "SELECT o . <a`b> , 订单 FROM t"},
		{MySQL, `'it\'s; into' "x" 7 7up`, `{'it\'s; into'} {"x"} {7} 7up`},
		{MySQL, "1--1 /* a */ x /* b */", "{1} - - {1} x"},
		{MySQL, "/*!50000 DROP */ /*M! INTO */", "DROP * / INTO * /"},
		{Postgres, `'a\' ; E'b\';' $$c;$$ "D""e" # 1--x`, `{'a\'} ; {E'b\';'} {$$c;$$} <D"e> # {1}`},
		{SQLite, `[a b] "c" 'd''e' /*! f */ 'open`, `<a b> <c> {'d''e'} ' open`},
	} {
		var got []string
		for _, token := range c.dialect.Tokens(c.statement) {
			got = append(got, map[Kind]string{
				Word: token.Text, Sign: token.Text, Quoted: "<" + token.Text + ">", Literal: "{" + token.Text + "}",
			}[token.Kind])
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s %q:\n got %s\nwant %s", c.dialect, c.statement, got, c.want)
		}
	}
}
