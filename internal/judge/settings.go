package judge

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/settings"
	"seckillctl/scenarios"
)

// settings describes what must be the same in two runs for their figures to be compared. A stored baseline is
// compared by these exact words, so they cannot change, not even to fix a plural.
func (a *analysis) settings() map[string]string {
	s := a.Scenario
	stack := fmt.Sprintf("%s on %s Redis, %s and %s, %d servers, %s of work",
		s.Stack.Strategy, s.Stack.Redis, s.Stack.Queue, s.Stack.DB, s.Stack.Servers, s.Stack.Work)
	if s.Stack.Runtime == "docker" {
		stack += ", in containers"
	}
	if s.Stack.Gateway == "nginx" {
		stack += ", behind nginx"
	}
	all := map[string]string{
		"load": strings.Join(phrase.Each(s.Load, shape), ", then "),
		"sale": describeSale(s.Sale),
		"crowd": fmt.Sprintf("%d buyers, %d clicks, quantity %s, %s pay, %s cancel",
			s.Crowd.Users, s.Crowd.Clicks, s.Crowd.Quantity, s.Crowd.Pays, s.Crowd.Cancels),
		"client": fmt.Sprintf("%d connections, timeout %s", s.Client.Connections, s.Client.Timeout),
		"target": cmp.Or(a.Run.Target, stack),
		"set of faults": strings.Join(phrase.Each(s.Faults, func(f scenarios.Fault) string {
			return fmt.Sprintf("%s@%s+%s", strings.TrimSuffix(f.Kind+":"+f.Part, ":"), f.At, f.For)
		}), " "),
		"seed": fmt.Sprint(s.Seed),
		// These are empty where the run has no such thing, which is also how a report that lacks them reads.
		"journey": "", "bot crowd": "", "server setup": "",
	}
	if a.Shard != nil {
		all["client"] += fmt.Sprint(", as shard ", a.Shard.Part)
	} else if a.Merge != nil {
		all["client"] += fmt.Sprintf(", on each of %d shards", len(a.Merge.Shards))
	}
	if s.AwaitsExpiry() {
		all["sale"] += fmt.Sprintf(", %s to pay", s.Sale.PayWithin)
	}
	if s.Crowd.PaysLate > 0 {
		all["crowd"] += fmt.Sprintf(", %s pay late", s.Crowd.PaysLate)
	}
	for _, id := range slices.Sorted(maps.Keys(s.Crowd.Wants)) {
		all["crowd"] += fmt.Sprintf(", %s want %s", s.Crowd.Wants[id], id)
	}
	if c := s.Crowd; c.Resends+c.PaysTwice+c.PaysAndCancels > 0 {
		all["crowd"] += fmt.Sprintf(", %s resend, %s pay twice, %s pay and cancel", c.Resends, c.PaysTwice, c.PaysAndCancels)
	}
	if items := s.Crowd.Items; len(s.Crowd.Views) > 0 {
		all["journey"] = fmt.Sprintf("%s over %d items, %s missing among %d ids",
			strings.Join(s.Crowd.Views, ", "), items.Count, items.Missing, items.MissingIDs)
	}
	if bots := s.Crowd.Bots; bots.Clients > 0 {
		all["bot crowd"] = fmt.Sprintf("%d clients with %d accounts at %d/s each",
			bots.Clients, bots.Accounts, bots.QPS)
	}
	if a.Run.Target == "" {
		changed := changedKeys("", reflect.ValueOf(settings.Default()), reflect.ValueOf(s.Server))
		all["server setup"] = strings.Join(changed, ", ")
	}
	return all
}

// changedKeys lists, as in guards.enabled=false, the settings that differ from the usual ones.
func changedKeys(key string, usual, chosen reflect.Value) (changed []string) {
	if chosen.Kind() != reflect.Struct {
		if fmt.Sprint(usual) == fmt.Sprint(chosen) {
			return nil
		}
		return []string{fmt.Sprint(key[1:], "=", chosen)}
	}
	for i := range chosen.NumField() {
		name, _, _ := strings.Cut(chosen.Type().Field(i).Tag.Get("yaml"), ",")
		changed = append(changed, changedKeys(key+"."+name, usual.Field(i), chosen.Field(i))...)
	}
	return changed
}

func describeSale(s scenarios.Sale) string {
	sale := fmt.Sprintf("%d units", s.Stock)
	if s.Items != nil {
		sale += fmt.Sprintf(" of %d items", len(*s.Items))
	} else if s.Seats != nil {
		sale = fmt.Sprintf("%d seats", s.Stock)
	}
	if s.UnitsPerUser == 0 || s.PerUser != scenarios.NoLimit {
		sale += fmt.Sprintf(", %d per buyer", s.PerUser)
	}
	if s.UnitsPerUser > 0 {
		sale += fmt.Sprintf(", %d units per buyer", s.UnitsPerUser)
	}
	if s.TakesStock == scenarios.AtPayment {
		sale += ", taken at payment"
	}
	return sale
}
