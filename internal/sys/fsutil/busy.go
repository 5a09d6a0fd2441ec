package fsutil

import (
	"os"
	"time"
)

// patience is how long another program may keep a file. On Windows a scanner opens each new one for a moment.
const patience = 2 * time.Second

// Patiently tries again while a file is busy.
func Patiently(operation func() error) error {
	err := operation()
	for pause, waited := time.Millisecond, time.Duration(0); IsBusy(err) && waited < patience; pause *= 2 {
		time.Sleep(pause)
		waited += pause
		err = operation()
	}
	return err
}

// Rename is os.Rename, patiently.
func Rename(from, to string) error {
	return Patiently(func() error { return os.Rename(from, to) })
}
