package browser

import "sync"

// Jars has a jar for each buyer who has come, however many more there could be. It is safe for concurrent use.
// A nil Jars is for buyers who keep no cookies.
type Jars struct{ byBuyer sync.Map }

// Of returns a buyer's jar.
func (j *Jars) Of(buyer int) *Jar {
	if j == nil {
		return nil
	}
	jar, found := j.byBuyer.Load(buyer)
	if !found {
		jar, _ = j.byBuyer.LoadOrStore(buyer, &Jar{})
	}
	return jar.(*Jar)
}

// Each visits every jar.
func (j *Jars) Each(visit func(*Jar)) {
	if j == nil {
		return
	}
	for _, jar := range j.byBuyer.Range {
		visit(jar.(*Jar))
	}
}
