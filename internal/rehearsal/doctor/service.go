package doctor

import (
	"context"
	"fmt"
	"strings"
)

func (e *exam) checkService(ctx context.Context) {
	check, advice := e.target.Ready, "start it, or mend url and ready in the target file"
	if e.setupPending() {
		advice += "; if setup starts it, add --setup"
	} else if e.target.HasSetup() {
		check, advice = e.target.SetUp, "run the setup command by hand, and see that it ends with 0 and leaves the service ready"
	}
	if err := check(ctx); err != nil {
		e.Unreachable = true
		e.add("service", fail(err.Error(), advice))
	} else {
		var hosts []string
		for _, endpoint := range e.target.Endpoints {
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
	if err := e.target.ReadUsers(everyone, false); err != nil {
		e.BadUsers = !e.setupPending()
		e.stale(subject, err.Error(), "mend the users file, or users in the target file")
		return
	}
	users, sale := e.target.Users, e.target.Sale
	buyers := users.Roster.Count
	switch {
	case e.target.LacksUserIDs() && e.target.Probes.Orders != nil:
		judge := fail
		if users.Roster.Columns == nil { // a file of tokens alone has no id to name, so its runs pass with a caveat
			judge = warn
		}
		e.add(subject, judge("the orders have a user_id and the buyers have no id, so a run cannot tell whose each order is",
			"set users.id to the column of the users file that holds the user_id, or capture user in login"))
	case buyers >= everyone:
		e.add(subject, ok("as many buyers as a scenario asks for, numbered from %d", users.Roster.First))
	case sale.PerUser > 0 && buyers <= sale.Stock/sale.PerUser:
		e.add(subject, warn(fmt.Sprintf("%d buyers, who may buy no more than the %d units on sale", buyers, sale.Stock),
			"add buyers or lower the stock; a sale can oversell only when buyers want more than there is"))
	default:
		e.add(subject, ok("%d buyers", buyers))
	}
}

func (e *exam) tearDown(ctx context.Context) {
	if err := e.target.Teardown.Run(ctx); err != nil {
		e.add("teardown", warn(err.Error(), "mend the command, and clear up by hand what setup made"))
	}
}
