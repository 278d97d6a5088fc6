package archive

import (
	"errors"
	"os"
)

// syncEvery is how many bytes are written between two flushes.
const syncEvery = 32 << 20

// A syncedFile is on disk once it is closed. It is flushed while it is written, so that
// the disk works alongside the decompressor and little is left for the end.
type syncedFile struct {
	file     *os.File
	unsynced int
	due      chan struct{}
	done     chan error
}

func newSyncedFile(file *os.File) *syncedFile {
	f := &syncedFile{file: file, due: make(chan struct{}, 1), done: make(chan error)}
	go func() {
		// The system may report a failed write to one flush only, so every error is kept.
		var err error
		for range f.due {
			err = errors.Join(err, file.Sync())
		}
		f.done <- err
	}()
	return f
}

func (f *syncedFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.unsynced += n
	if f.unsynced >= syncEvery {
		f.unsynced = 0
		select {
		case f.due <- struct{}{}:
		default: // A flush is waiting already, and will cover these bytes too.
		}
	}
	return n, err
}

func (f *syncedFile) Close() error {
	close(f.due)
	return errors.Join(<-f.done, f.file.Sync(), f.file.Close())
}
