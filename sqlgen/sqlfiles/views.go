package sqlfiles

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gatec/compiler"
	"gatec/sqlgen"
	"gatec/sqlgen/dbt"
)

// RunDBT is Run for a dbt project. The folder may be someone's own project, whose dbt_project.yml is left as it is.
func (b Build) RunDBT(project dbt.Project, feeds []*compiler.Feed) ([]File, error) {
	part := func(folder string, write func(*compiler.Feed) []sqlgen.File) ([]File, error) {
		within := b
		within.Dir = filepath.Join(b.Dir, folder, "gatec")
		within.Files = write
		return within.Run(feeds)
	}
	models, err := part("models", project.Models)
	if err != nil {
		return nil, err
	}
	tests, err := part("tests", project.Tests)
	if err != nil {
		return nil, err
	}
	sources, err := b.sync(filepath.Join(b.Dir, "models", "gatec"), []sqlgen.File{project.Sources()})
	if err != nil {
		return nil, err
	}
	settings, err := b.keepSettings(dbt.Settings())
	return slices.Concat(settings, sources, models, tests), err
}

func (b Build) keepSettings(settings sqlgen.File) ([]File, error) {
	path, state := filepath.Join(b.Dir, settings.Name), Missing
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case err == nil && !bytes.HasPrefix(old, []byte(markerOf(path))):
		return nil, nil
	case err == nil:
		state, err = compare(path, settings.Text)
	}
	if err == nil && state != Current && !b.Check {
		err = write(path, settings.Text)
	}
	return []File{{path, state}}, err
}
