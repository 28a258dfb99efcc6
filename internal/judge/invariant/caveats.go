package invariant

// These say which races a service may have been spared, since the two requests had the same cookies.
const (
	lockedSessions = "with the same cookies, so they cannot race in a service that locks each session, as PHP does; "

	BuysShareASession     = "a buyer's clicks were sent " + lockedSessions + "set sessions: 2 in the target file"
	PaymentsShareASession = "a payment and its repeat or cancellation were sent " + lockedSessions +
		"if a payment provider calls your pay route, give that step a Cookie header of its own"
)

// caveats are what a pass does not cover although the evidence for it seems to be there.
func (f *facts) caveats() (caveats []string) {
	if f.Roster.Anonymous && len(f.orders) > 0 {
		caveats = append(caveats, "the run did not check that each order is stored under the right buyer; "+nameBuyers)
	}
	if f.Run.Cookies && f.Run.Sessions == 1 && f.triedForMoreThan(1) {
		caveats = append(caveats, BuysShareASession)
	}
	if f.Run.Cookies && f.payReplies.repeats+f.payReplies.paired > 0 {
		caveats = append(caveats, PaymentsShareASession)
	}
	return caveats
}
