package measure

import (
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestARefusalBesideALostReplyIsNoClearNo(t *testing.T) {
	for other, want := range map[history.Outcome]int64{history.Unknown: 0, history.Won: 0, history.Rejected: 1} {
		var pairs FollowUps
		pairs.add(&history.Request{Action: history.Pay, Paired: true, Outcome: other}, nil)
		pairs.add(&history.Request{Action: history.Cancel, Paired: true, Outcome: history.Rejected}, nil)
		if pairs.finish(nil, history.Sale{}); pairs.Refused != want || pairs.Orders != 1 {
			t.Errorf("beside %s: %+v", other, pairs)
		}
	}
}
