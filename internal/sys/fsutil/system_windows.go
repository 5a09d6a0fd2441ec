package fsutil

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// giveOwner cannot: on Windows a new file has its folder's rights.
func giveOwner(string, fs.FileInfo) bool { return false }

// IsBusy reports whether an operation has failed because another program has the file. Replacing one that is open is denied.
func IsBusy(err error) bool {
	code, _ := errors.AsType[windows.Errno](err)
	return code == windows.ERROR_SHARING_VIOLATION || code == windows.ERROR_LOCK_VIOLATION || code == windows.ERROR_ACCESS_DENIED
}

// Restrict leaves a file, or a folder and what comes into it, to the user and the system. A mode protects nothing here.
func Restrict(path string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	allowAll := "(A;;FA;;;"
	if IsDir(path) {
		allowAll = "(A;OICI;FA;;;"
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P" + allowAll + user.User.Sid.String() + ")" + allowAll + "SY)")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const onlyThese = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	err = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, onlyThese, nil, nil, list, nil)
	diskHasNoRights := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, windows.ERROR_INVALID_FUNCTION)
	if err != nil && !diskHasNoRights {
		return &fs.PathError{Op: "keeping others from", Path: path, Err: err}
	}
	return nil
}

// makeJunction links to a folder by its absolute path, which takes no privilege.
func makeJunction(target, path string) error {
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	err := setReparsePoint(path, mountPoint(target))
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

// mountPoint is a REPARSE_DATA_BUFFER: where the kernel's name and the shown name lie, and then both, each with a NUL.
func mountPoint(target string) []byte {
	kernels, shown := utf16.Encode([]rune(`\??\`+target)), utf16.Encode([]rune(target))
	kernelsSize, shownSize := uint16(2*len(kernels)), uint16(2*len(shown))
	body := slices.Concat([]uint16{0, kernelsSize, kernelsSize + 2, shownSize}, kernels, []uint16{0}, shown, []uint16{0})
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	data, _ = binary.Append(data, binary.LittleEndian, append([]uint16{uint16(2 * len(body)), 0}, body...)) // of a fixed size
	return data
}

func setReparsePoint(path string, data []byte) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	const theFolderItself = windows.FILE_FLAG_OPEN_REPARSE_POINT | windows.FILE_FLAG_BACKUP_SEMANTICS
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, theFolderItself, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var returned uint32
	return windows.DeviceIoControl(handle, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
}
