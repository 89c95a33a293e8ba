package decide

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"gatec/compiler"
	"gatec/internal/edit/rewrite"
	"gatec/lang"
)

// workspace is a project with edits that have not been written. As an fs.FS, it serves the edited CSV files.
type workspace struct {
	base    fs.FS
	project *compiler.Project
	feeds   map[string]*compiler.Feed
	// texts holds the edited files.
	texts map[string]string
	// late marks the files that hold a domain's new values.
	late map[string]bool
}

func newWorkspace(base fs.FS, project *compiler.Project) *workspace {
	w := &workspace{base: base, texts: map[string]string{}, late: map[string]bool{}}
	w.use(project)
	return w
}

func (w *workspace) use(project *compiler.Project) {
	w.project, w.feeds = project, feedsByName(project)
}

func feedsByName(project *compiler.Project) map[string]*compiler.Feed {
	feeds := make(map[string]*compiler.Feed, len(project.Feeds))
	for _, feed := range project.Feeds {
		feeds[feed.Name] = feed
	}
	return feeds
}

func (w *workspace) feed(name string) *compiler.Feed { return w.feeds[name] }

// fork returns a copy on which to try something.
func (w *workspace) fork() *workspace {
	fork := *w
	fork.texts = maps.Clone(w.texts)
	return &fork
}

// apply makes edits to specs, and compiles the result.
func (w *workspace) apply(edits []lang.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	bySource := map[*lang.Source][]lang.Edit{}
	for _, edit := range edits {
		bySource[edit.Range.Source] = append(bySource[edit.Range.Source], edit)
	}
	files := slices.Clone(w.project.Syntax)
	for i, file := range files {
		if edits := bySource[file.Source]; edits != nil {
			text, err := file.Source.Apply(edits)
			if err != nil {
				return byHand("%s: %v", file.Source.Path, err)
			}
			w.texts[file.Source.Path], files[i] = text, compiler.Parse(file.Source.Path, []byte(text))
		}
	}
	return w.compile(files)
}

func (w *workspace) compile(files []*lang.File) error {
	project, findings := compiler.Compile(w, w.project.Root, files)
	if len(findings) > 0 {
		return byHand("%s: %s", findings[0].Range.Source.Path, findings[0].Message)
	}
	w.use(project)
	return nil
}

func byHand(format string, args ...any) error {
	return fmt.Errorf("this decision has to be made by hand, and nothing was changed: "+format, args...)
}

// text returns a file as it now stands.
func (w *workspace) text(path string) (string, error) {
	data, err := fs.ReadFile(w, filepath.ToSlash(path))
	return lang.Decode(data), err
}

// changes keeps each file's encoding, and keeps formatted a spec that was.
func (w *workspace) changes(original *compiler.Project) ([]rewrite.Change, error) {
	specs := map[string]*lang.File{}
	for _, file := range original.Syntax {
		specs[file.Source.Path] = file
	}
	var early, late []rewrite.Change
	for _, path := range slices.Sorted(maps.Keys(w.texts)) {
		old, err := fs.ReadFile(w.base, filepath.ToSlash(path))
		if err != nil {
			return nil, err
		}
		text := w.texts[path]
		if spec := specs[path]; spec != nil {
			if spec.Source.Text != lang.Decode(old) {
				return nil, fmt.Errorf("%s has changed since it was read", path)
			}
			if formatted, _ := lang.Format(spec); formatted == spec.Source.Text {
				if text, err = lang.Format(lang.Parse(&lang.Source{Text: text})); err != nil {
					return nil, err
				}
			} else {
				text = lang.WrapNewLines(spec.Source.Text, text)
			}
		}
		change := rewrite.Change{Path: path, Old: old}
		if change.New, err = lang.EncodeLike(old, text); err != nil {
			return nil, err
		}
		if w.late[path] {
			late = append(late, change)
		} else if !bytes.Equal(old, change.New) {
			early = append(early, change)
		}
	}
	return append(early, late...), nil
}

// Open implements fs.FS.
func (w *workspace) Open(name string) (fs.File, error) {
	file, err := w.base.Open(name)
	if text, edited := w.texts[filepath.FromSlash(name)]; edited && err == nil {
		return editedFile{file, bytes.NewReader([]byte(text))}, nil
	}
	return file, err
}

type editedFile struct {
	fs.File
	contents io.Reader
}

func (f editedFile) Read(buffer []byte) (int, error) { return f.contents.Read(buffer) }
