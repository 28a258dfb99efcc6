package browser

import "sync"

// Jars has a jar for each session that has begun, however many more there could be. It is safe for concurrent use.
// A nil Jars is for buyers who keep no cookies.
type Jars struct{ bySession sync.Map }

// Of returns a session's jar.
func (j *Jars) Of(session int) *Jar {
	if j == nil {
		return nil
	}
	jar, found := j.bySession.Load(session)
	if !found {
		jar, _ = j.bySession.LoadOrStore(session, &Jar{})
	}
	return jar.(*Jar)
}

// Each visits every jar.
func (j *Jars) Each(visit func(*Jar)) {
	if j == nil {
		return
	}
	for _, jar := range j.bySession.Range {
		visit(jar.(*Jar))
	}
}
