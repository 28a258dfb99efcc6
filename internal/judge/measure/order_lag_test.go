package measure

import (
	"reflect"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestFollowOrders(t *testing.T) {
	wins := []time.Duration{100 * ms, 200 * ms, 300 * ms}
	all := history.Audit{At: 5000 * ms, Orders: &history.Orders{Rows: make([]history.Order, len(wins))}}
	for name, test := range map[string]struct {
		samples []history.Sample
		audit   history.Audit
		want    OrderFlow
	}{
		"nothing was stored": {
			[]history.Sample{stored(400*ms, 0)}, history.Audit{Orders: &history.Orders{}},
			OrderFlow{LeastLag: 300 * ms},
		},
		"no orders probe": {[]history.Sample{{At: 400 * ms}}, history.Audit{}, OrderFlow{}},
		"the oldest win of a batch": {
			[]history.Sample{stored(400*ms, 3), stored(900*ms, 3)}, all,
			OrderFlow{Lag: new(300 * ms), LastOrder: new(400 * ms)},
		},
		"the longest wait": {
			[]history.Sample{stored(150*ms, 1), stored(900*ms, 2), stored(950*ms, 3)}, all,
			OrderFlow{Lag: new(700 * ms), LeastLag: 600 * ms, LastOrder: new(950 * ms)},
		},
		"first seen by the audit": {
			[]history.Sample{stored(250*ms, 2)}, all, OrderFlow{Lag: new(4700 * ms), LastOrder: new(5000 * ms)},
		},
		"stored before the reply": {
			[]history.Sample{stored(50*ms, 3)}, all, OrderFlow{Lag: new(0 * ms), LastOrder: new(50 * ms)},
		},
		"more orders than wins": {
			[]history.Sample{stored(400*ms, 3), stored(900*ms, 4)}, all,
			OrderFlow{Lag: new(300 * ms), LastOrder: new(900 * ms)},
		},
	} {
		if got := FollowOrders(wins, test.samples, test.audit); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: lag %v until %v, want %v until %v",
				name, got.Lag, got.LastOrder, test.want.Lag, test.want.LastOrder)
		}
	}
}
