package outdir

import (
	"maps"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// Records is what runs of the engine keep in the output folder.
type Records struct{ *Previous }

const statesFile = privateDir + "/states.json"

// Histories say where each stack's state was when the engine last ran. Unlike the ledger they outlast a stack's absence.
type Histories map[string]History

// History is one stack's.
type History struct {
	Places state.LastPlaces `json:"places"`
	// Workspace is the one that it was run in.
	Workspace string `json:"workspace,omitempty"`
	// IsNew says that the user has passed --reconfigure, and so does not mean it to take the place of a stack that is gone.
	IsNew bool `json:"new,omitempty"`
	// Selected is the workspace that its folder had selected, which the engine forgets along with .terraform.
	Selected string `json:"selected,omitempty"`
	// Protected lists the resources that had prevent_destroy when they were last declared.
	Protected []string `json:"protected,omitempty"`
	// Suspects lists the resources that seemed to have moved when a narrowed apply went past them.
	Suspects []string `json:"suspects,omitempty"`
}

// States is what earlier runs know of the stacks' states.
type States struct {
	Histories Histories       `json:"stacks"`
	Sightings state.Sightings `json:"seen,omitempty"`
}

type storedStates struct {
	owned.Header
	States
}

// States reads what earlier runs have recorded.
func (d Records) States() (States, error) {
	var stored storedStates
	file, err := owned.States.Load(d.files.Abs(statesFile), d.files.Label(statesFile), &stored)
	if err != nil {
		return States{}, err
	}
	states := States{Histories: Histories{}, Sightings: state.Sightings{}}
	if file.Exists && !file.Fits {
		d.log.Report(diag.Warningf(d.files.Label(statesFile), "is damaged, so only the stacks' folders tell whether a backend has changed"))
	} else {
		maps.Copy(states.Histories, stored.Histories)
		maps.Copy(states.Sightings, stored.Sightings)
	}
	return states, nil
}

// SaveStates records them.
func (d Records) SaveStates(states States) error {
	data, err := owned.Encode(storedStates{Header: owned.States.Header(), States: states})
	if err != nil {
		return err
	}
	return d.writePrivate(statesFile, data)
}

// NoteFiles records what a local place holds, as a run of the engine would.
func (d Records) NoteFiles(place state.Place) error {
	if place.Type != state.Local || !place.HoldsAny(d.projectDir) {
		return nil
	}
	states, err := d.States()
	if err != nil {
		return err
	}
	for _, group := range state.Groups {
		for _, l := range place.Occupied(d.projectDir, group) {
			if snapshot, err := state.ReadFile(fsutil.Abs(d.projectDir, l.File())); err == nil {
				states.Sightings.Note(l, snapshot)
			}
		}
	}
	return d.SaveStates(states)
}

// Settle is SaveStates that also records that the stacks' changes of backend are dealt with.
func (d Records) Settle(states States, stacks []string) error {
	if err := d.SaveStates(states); err != nil {
		return err
	}
	settled := d.ledger
	changed := false
	settled.Stacks = maps.Clone(settled.Stacks)
	for _, name := range stacks {
		if r := d.ledger.Stacks[name]; !r.Former.IsZero() {
			r.Former = state.Place{}
			settled.Stacks[name] = r
			changed = true
		}
	}
	if !changed {
		return nil
	}
	return d.writePrivate(ledgerFile, settled.encode())
}

// Read returns a private file's content, or nil.
func (d Records) Read(name string) []byte {
	data, _, _ := d.files.Read(privateDir + "/" + name)
	return data
}

// Write replaces a private file.
func (d Records) Write(name string, data []byte) error {
	return d.writePrivate(privateDir+"/"+name, data)
}

// Vacant returns the path for a private file that the engine is to create.
func (d Records) Vacant(name string) (string, error) {
	dir, err := d.private()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, name), os.RemoveAll(filepath.Join(dir, name))
}

func (d Records) writePrivate(name string, data []byte) error {
	existing, odd, err := d.files.Read(name)
	if err != nil || string(existing) == string(data) {
		return err
	}
	if odd {
		return diag.Errorf(d.files.Label(name), "is a symbolic link or a folder where tfsynth needs a file of its own").
			WithFix("move it away")
	}
	if _, err := d.private(); err != nil {
		return err
	}
	return fsutil.Replace(d.files.Abs(name), data, 0o644, false)
}

// private returns the folder that git ignores, creating it.
func (d Records) private() (string, error) {
	dir := d.files.Abs(privateDir)
	if fsutil.Exists(filepath.Join(dir, ".gitignore")) {
		return dir, nil
	}
	return dir, makeIgnored(dir, 0o777)
}
