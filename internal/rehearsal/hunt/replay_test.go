package hunt

import (
	"testing"

	"seckillctl/internal/judge/finding"
)

func TestAReplayFindsACommitWhoseTransactionWasFixed(t *testing.T) {
	commit := func(id int, within string) finding.Call {
		return finding.Call{ID: id, Signature: finding.Signature{Statement: "COMMIT", Within: within}, Occurrence: 1}
	}
	stored := replay{Call: commit(1, "UPDATE stock"), Kind: finding.Crash}
	planned := []finding.Trial{{Call: 1, Kind: finding.Crash}, {Call: 2, Kind: finding.Crash}}
	for name, c := range map[string]struct {
		calls []finding.Call
		want  int // 0 for none
	}{
		"the only commit":         {[]finding.Call{commit(1, "INSERT INTO seen")}, 1},
		"the same, of two":        {[]finding.Call{commit(1, "INSERT INTO seen"), commit(2, "UPDATE stock")}, 2},
		"two that are both other": {[]finding.Call{commit(1, "INSERT INTO seen"), commit(2, "DELETE FROM outbox")}, 0},
	} {
		trials, doubt := stored.among(&finding.Hunt{Calls: c.calls}, planned)
		if (doubt != "") != (c.want == 0) || c.want > 0 && trials[0].Call != c.want {
			t.Errorf("%s: got %+v and %q", name, trials, doubt)
		}
	}
}
