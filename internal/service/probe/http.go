package probe

import "seckillctl/internal/service/internal/httpget"

// HTTPKind reads a page of the service, or any other URL.
type HTTPKind struct {
	HTTP string `yaml:"http"`
}

func (k HTTPKind) describe() description {
	return description{forms: []string{k.ordersForm()}, chosen: k.HTTP != ""}
}

func (k HTTPKind) compile(c compiler) opener {
	get := httpget.Compile(c.Context, c.key, c.withItem(k.HTTP), c.spec.Headers, c.maxBytes)
	return func(run *Probes) reader {
		client := get.Open(run.secrets)
		run.closeLater(client)
		return client.Get
	}
}

func (HTTPKind) ordersForm() string { return "{http, json}" }

func (k HTTPKind) compileOrders(c compiler) ordersOpener { return rowsFrom(c.compileText(k), jsonRows) }
