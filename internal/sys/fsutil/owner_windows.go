package fsutil

import "io/fs"

// giveOwner cannot: on Windows a new file has its folder's rights.
func giveOwner(string, fs.FileInfo) bool { return false }
