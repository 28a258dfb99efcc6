package strategy

import (
	"sync"
	"sync/atomic"
)

// memory is one instance's own copy of a sale's stock and buyers. Each access is atomic, but a sequence of them is not.
type memory struct {
	left   atomic.Int64
	buyers sync.Map
}

func (s *baseSeller) newMemory() *memory {
	m := &memory{}
	m.left.Store(s.Left)
	return m
}

func (m *memory) hasBought(buyer string) bool {
	_, bought := m.buyers.Load(buyer)
	return bought
}
