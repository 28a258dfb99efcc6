package sqltext

import (
	"slices"
	"testing"
)

func TestAScriptIsSplitOnlyWhereItsClientWould(t *testing.T) {
	for _, c := range []struct {
		dialect Dialect
		script  string
		want    []Statement
	}{
		{MySQL, "-- a; b\n# c;\n/* d;\n */ SELECT ';\\';', `;`;;\r\n\r\nSELECT 2--1", []Statement{
			{4, "SELECT ';\\';', `;`"}, {6, "SELECT 2--1"},
		}},
		{MySQL, "/*!40101 SET NAMES utf8mb4 */;\ndelimiter $$\r\nBEGIN a; b; END$$\nDELIMITER ;\nSELECT delimiter x;", []Statement{
			{1, "/*!40101 SET NAMES utf8mb4 */"}, {3, "BEGIN a; b; END"}, {5, "SELECT delimiter x"},
		}},
		{Postgres, "DO $f$ a; $$ b; $f$;\nSELECT '\\', E'\\';', a$b$c;\nSELECT $1; -- end;", []Statement{
			{1, "DO $f$ a; $$ b; $f$"}, {2, "SELECT '\\', E'\\';', a$b$c"}, {3, "SELECT $1"},
		}},
		{Postgres, "SELECT $$ never closed; ", []Statement{{1, "SELECT $$ never closed; "}}},
		{MySQL, "\n-- nothing\n", nil},
	} {
		if got := c.dialect.Statements(c.script); !slices.Equal(got, c.want) {
			t.Errorf("%q gave %+v, want %+v", c.script, got, c.want)
		}
	}
}
