// Package memo computes a value once for each key.
package memo

import "sync"

// A Map holds the value of each key that has been asked for. The zero Map is ready, and it is safe for concurrent use.
type Map[K comparable, V any] struct{ values sync.Map }

// Keys returns those that have been asked for, in any order.
func (m *Map[K, V]) Keys() (keys []K) {
	for key := range m.values.Range {
		keys = append(keys, key.(K))
	}
	return keys
}

// Get returns the value of a key. Only the first call computes it, and the others wait for that.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, sync.OnceValues(compute))
	}
	return value.(func() (V, error))()
}
