package config

import (
	"errors"

	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// Folder reads files as one module, with the override files applied.
func (r *Reader) Folder(files []tfconfig.File) ([]*Block, error) {
	var blocks, overriding []*Block
	var errs []error
	for _, file := range files {
		text, err := file.Text()
		if err != nil {
			return nil, err
		}
		read, err := r.file(file.Name, text)
		if errs = append(errs, err); file.IsOverride() {
			overriding = append(overriding, read...)
		} else {
			blocks = append(blocks, read...)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for _, b := range overriding {
		var err error
		blocks, err = r.override(blocks, b)
		errs = append(errs, err)
	}
	return r.simplified(blocks, errors.Join(errs...))
}
