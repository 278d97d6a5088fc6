package cli

import "testing"

func TestLongTextsAndLargeHeapsEarnLessRoomForGarbage(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		live, scanned, want int64
	}{
		{0, 0, 200},
		{4 * mb, mb, 200},
		{200 * mb, 100 * mb, 200},
		{400 * mb, 200 * mb, 128},
		{3000 * mb, 2000 * mb, 66},
		{100 * mb, 5 * mb, 25},
		{4000 * mb, mb, 10},
	} {
		if got := growthFor(c.live, c.scanned); got != c.want {
			t.Errorf("growthFor(%d, %d) = %d, want %d", c.live, c.scanned, got, c.want)
		}
	}
}
