package proc

import "syscall"

// interruptIfOrphaned has the child interrupted if we die without the chance to do it.
// That may come twice, as each of our threads ends, so it suits no child that has something to save.
func interruptIfOrphaned(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGINT }
