package probe

import (
	"context"

	"seckillctl/internal/service/command"
)

// CommandKind reads what one of the user's commands prints.
type CommandKind struct {
	Run string `yaml:"run"`
}

func (k CommandKind) describe() description {
	return description{forms: []string{k.ordersForm()}, chosen: k.Run != ""}
}

func (k CommandKind) compile(c compiler) opener {
	script := command.Compile(c.Context, c.key, c.withItem(k.Run))
	return func(run *Probes) reader {
		program := run.shell.Command(script)
		return func(ctx context.Context) (string, error) { return program.Output(ctx, c.maxBytes) }
	}
}

func (CommandKind) ordersForm() string { return "{run}" }

func (k CommandKind) compileOrders(c compiler) ordersOpener {
	if c.spec.JSON != "" {
		return rowsFrom(c.compileText(k), jsonRows)
	}
	return rowsFrom(c.compileText(k), tableRows)
}
