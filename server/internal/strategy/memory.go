package strategy

import (
	"sync"
	"sync/atomic"
)

// memory is one instance's own idea of a sale. Each access is atomic, and nothing more.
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
