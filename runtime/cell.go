package runtime

import "sync"

// cells computes the value for each key once. Callers of the same key wait for
// the first, who is at work on it, so waiting cannot starve the scheduler.
type cells[K comparable, V any] struct {
	mu  sync.Mutex
	all map[K]func() (V, error)
}

func (c *cells[K, V]) get(key K, compute func() (V, error)) (V, error) {
	c.mu.Lock()
	once, ok := c.all[key]
	if !ok {
		if c.all == nil {
			c.all = map[K]func() (V, error){}
		}
		once = sync.OnceValues(compute)
		c.all[key] = once
	}
	c.mu.Unlock()
	return once()
}
