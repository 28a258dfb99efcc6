package server

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"seckillctl/internal/platform/input"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/strategy"
	"seckillctl/server/internal/token"
)

// lateBuyers is how many buyers are set aside, beyond the crowd, to ask for what is left after the load.
const lateBuyers = 1000

//go:embed target.yaml.tmpl
var targetTemplate string

// Views are the reads that the target file describes.
var Views = []string{"item", "orders", "page", "status", "stock"}

// Addresses are the base URLs of a running server.
type Addresses struct {
	APIs    []string
	Worker  string
	Gateway string // "" if buyers go straight to the APIs
}

// Describe writes target.yaml and tokens.csv into dir, which it creates if need be, for a crowd of buyers. A rehearsal
// drives and audits the server through them, as it would any other.
func Describe(config Config, dir string, at Addresses, buyers int) error {
	design, err := find(config.Strategy)
	if err != nil {
		return err
	}
	registers := config.Settings.Guards.Registration > 0 && !config.Opens.IsZero()
	if registers && len(config.Items) > 0 {
		return input.Bad(ErrRegistrationForItems)
	}
	// A target file's paths start from its own folder, and the server's from the working directory.
	if path, ok := strings.CutPrefix(config.LedgerURL, "sqlite:"); ok && filepath.Clean(dir) != "." {
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		config.LedgerURL = "sqlite:" + path
	}
	description := struct {
		Config
		Addresses
		StockKeys        [][]string
		Unkeyed, Payable bool
		Registers        bool
		SaleID           string
		Late             int
	}{
		Config: config, Addresses: at, Unkeyed: design.Unkeyed, Payable: design.Payable, Late: lateBuyers,
		Registers: registers, SaleID: strconv.Itoa(firstSale),
	}
	if len(config.Items) > 0 {
		description.SaleID = "{{item}}"
	}
	description.StockKeys = stockKeys(design, description.SaleID, config.Settings.Segments)
	functions := template.FuncMap{"quote": strconv.Quote, "scalar": scalar}
	layout := template.Must(template.New("").Delims("[[", "]]").Funcs(functions).Parse(targetTemplate))
	signer := token.NewSigner(config.TokenSecret)
	if err := os.MkdirAll(filepath.Clean(dir), 0o700); err != nil {
		return err
	}
	return errors.Join(
		writeSecret(filepath.Join(dir, "target.yaml"), func(w *bufio.Writer) error {
			return layout.Execute(w, description)
		}),
		writeSecret(filepath.Join(dir, "tokens.csv"), func(w *bufio.Writer) error {
			for buyer := 1; buyer <= buyers+lateBuyers; buyer++ {
				if _, err := fmt.Fprintf(w, "%d,%s\n", buyer, signer.Sign(strconv.Itoa(buyer))); err != nil {
					return err
				}
			}
			return nil
		}),
	)
}

// scalar joins the parts, and quotes them if YAML would take the braces of a variable for a map.
func scalar(parts ...string) string {
	text := strings.Join(parts, "")
	if strings.Contains(text, "{") {
		return strconv.Quote(text)
	}
	return text
}

// stockKeys gives the design's keys with saleID, which may be a variable, in the place of the sale's id.
func stockKeys(design strategy.Strategy, saleID string, segments int) [][]string {
	if design.StockKeys == nil {
		return nil
	}
	const placeholder = sale.MaxID // no other part of a key has these digits
	slots := design.StockKeys(sale.Sale{ID: placeholder}, segments)
	for _, keys := range slots {
		for i, key := range keys {
			keys[i] = strings.Replace(key, strconv.FormatInt(placeholder, 10), saleID, 1)
		}
	}
	return slots
}

func writeSecret(path string, write func(*bufio.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_ = file.Chmod(0o600) // an existing file would keep its mode; some file systems have no modes
	buffered := bufio.NewWriter(file)
	return errors.Join(write(buffered), buffered.Flush(), file.Close())
}
