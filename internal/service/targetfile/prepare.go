package targetfile

import (
	"fmt"
	"regexp"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
)

const maxPrepareSteps = 32

// stepName fits into a table in every report format.
var stepName = regexp.MustCompile(`^[\pL\pN][\pL\pN _./-]{0,39}$`)

// compilePrepare is for the steps before a buy or a payment.
func (c compiler) compilePrepare(key string, action history.Action, specs []stepSpec) (steps []*Step) {
	if len(specs) > maxPrepareSteps {
		c.Problemf(key, "there are %d steps, and the limit is %d; leave out those that only read", len(specs),
			maxPrepareSteps)
	}
	taken := slices.Concat(history.ActionNames(), c.file.ViewNames(), routesOf(c.file.Prepare))
	for i, spec := range specs {
		stepKey, route := input.Item(key, i), fmt.Sprint(action, " ", i+1)
		if len(specs) == 1 {
			c.Unlist(key)
			stepKey, route = key, ""
		}
		if spec.Name != "" {
			if route = spec.Name; !stepName.MatchString(route) {
				c.Problemf(stepKey+".name", "use up to 40 letters, digits, spaces and _ . / -, as in name: cart")
			}
		}
		if slices.Contains(taken, route) {
			c.Problemf(stepKey+".name", "reports could not tell a step named %q from the other routes; "+
				"give it a name of its own", route)
		}
		step := c.compilePreliminary(stepKey, spec)
		step.Position, step.Route = i, route
		steps, taken = append(steps, step), append(taken, route)
	}
	return steps
}

// Routes names the prepare steps for the history.
func (s Steps) Routes() history.Steps {
	return history.Steps{Link: routesOf(s.Prepare), PayLink: routesOf(s.PayLink)}
}

func routesOf(steps []*Step) (routes []string) {
	for _, step := range steps {
		if step.Route != "" {
			routes = append(routes, step.Route)
		}
	}
	return routes
}
