package dburl

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, raw := range []string{
		"mysql://ann:p%40ss%2F@db.test/shop", "mariadb://db.test:3306/shop?user=ann&password=p%40ss/",
	} {
		address, err := Parse(raw)
		if c := address.MySQL; err != nil || c.User != "ann" || c.Passwd != "p@ss/" || c.Addr != "db.test:3306" ||
			c.DBName != "shop" || len(c.Params) > 0 {
			t.Errorf("%s gave %+v, %v", raw, c, err)
		}
	}
	address, err := Parse("postgresql://ann:p%40ss@db.test:5/shop")
	if c := address.Postgres; err != nil || c.Password != "p@ss" || c.Port != 5 || address.MySQL != nil {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	for raw, want := range map[string]string{
		"mysql":                                            "write the address as",
		"ann:s3cret@tcp(db.test)/shop":                     "write the address as",
		"oracle://ann:s3cret@db.test/shop":                 "write the address as",
		"mysql://ann:s3cret@tcp(db.test:3306)/shop":        "not a URL",
		"postgres://ann:12/s3cret@db.test/shop":            "not a URL",
		"mysql://db.test/shop?password=s3cret%zz":          "percent-encode",
		"mysql://ann:s3cret@db.test/shop?tls=maybe":        "maybe",
		"mysql://ann:s3cret@db.test/shop?ca=none.pem":      "none.pem",
		"mysql://ann:s3cret@db.test/shop?ca=dburl.go":      "no PEM certificate",
		"mysql://ann:s3cret@db.test/shop?ca=a&tls=false":   "verified",
		"postgres://ann:s3cret@db.test/shop?sslmode=maybe": "sslmode",
		"postgres://db.test/shop?password=s3cret&port=x":   "port",
		"postgres://db.test/shop?password=s3cret%zz":       "",
	} {
		if _, err := Parse(raw); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", raw, err, want)
		}
	}
}

func TestAnEndlessFileInAnAddressIsRefused(t *testing.T) {
	for _, raw := range []string{"mysql://a/db?ca=", "postgres://a/db?sslrootcert=", "postgres://a/db?passfile="} {
		if _, err := Parse(raw + "/dev/zero"); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
			t.Errorf("%s: got %v", raw, err)
		}
	}
}
