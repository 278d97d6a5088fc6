package sched

import "container/heap"

// A queue gives out the task of the highest rank, and of those the one that was ready first.
type queue struct{ tasks taskHeap }

func (q *queue) empty() bool  { return len(q.tasks) == 0 }
func (q *queue) push(t *Task) { heap.Push(&q.tasks, t) }
func (q *queue) pop() *Task   { return heap.Pop(&q.tasks).(*Task) }

type taskHeap []*Task

func (h taskHeap) Len() int      { return len(h) }
func (h taskHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *taskHeap) Push(t any)   { *h = append(*h, t.(*Task)) }

func (h taskHeap) Less(i, j int) bool {
	if h[i].rank != h[j].rank {
		return h[i].rank > h[j].rank
	}
	return h[i].ticket < h[j].ticket
}

func (h *taskHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	*h = (*h)[:last]
	return t
}
