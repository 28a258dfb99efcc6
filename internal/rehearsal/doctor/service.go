package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

func (e *exam) checkService(ctx context.Context) {
	check, advice := e.target.Ready, "start it, or correct url and ready in the target file"
	if e.setupPending() {
		advice += "; if setup starts it, add --setup"
	} else if e.File.HasSetup() {
		check, advice = e.target.SetUp,
			"run the setup command by hand, and check that it exits with 0 and that the service is then ready"
	}
	if err := check(ctx); err != nil {
		e.Unreachable = true
		e.add("service", fail(err.Error(), advice))
	} else {
		var hosts []string
		for _, endpoint := range e.File.Endpoints {
			hosts = append(hosts, endpoint.Host)
		}
		e.add("service", ok("ready at %s", strings.Join(hosts, ", ")))
	}
	e.checkUsers()
}

func (e *exam) checkUsers() {
	const (
		subject  = "users"
		everyone = 1 << 30 // more than a file can hold, so that every row is checked
	)
	list, err := e.File.ReadUsers(users.Want{Crowd: everyone})
	if err == nil {
		err = e.target.UseUsers(list, scenarios.Bots{})
	}
	if err != nil {
		e.BadUsers = !e.setupPending()
		e.failUnlessSetupPending(subject, err.Error(), "correct the users file, or the key users in the target file")
		return
	}
	roster, sale := e.target.Users.Roster, e.File.Sale
	buyers := roster.Count
	switch {
	case e.target.LacksUserIDs() && e.target.Probes.Orders != nil:
		finding := fail
		if roster.Columns == nil { // a file of tokens alone has no id to name, so its runs pass with a warning
			finding = warn
		}
		e.add(subject,
			finding("the orders have a user_id and the buyers have no id, so a run cannot tell whose each order is",
				"set users.id to the column of the users file that holds the user_id, or capture user in login"))
	case buyers >= everyone:
		e.add(subject, ok("as many buyers as a scenario asks for, numbered from %d", roster.First))
	case sale.Items == nil && buyers <= sale.Stock/cmp.Or(sale.UnitsPerUser, sale.PerUser):
		e.add(subject, warn(fmt.Sprintf("%d buyers, who may buy no more than the %d units on sale", buyers, sale.Stock),
			"add buyers or lower the stock; a sale can oversell only when buyers want more than there is"))
	default:
		e.add(subject, ok("%d buyers", buyers))
	}
}

func (e *exam) tearDown(ctx context.Context) {
	if err := e.target.Teardown.Run(ctx); err != nil {
		e.add("teardown",
			warn(err.Error(), "correct the teardown command, and remove by hand what the setup command created"))
	}
}
