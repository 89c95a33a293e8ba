package export

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gatec/compiler"
)

// Outbox is where one feed's files go. Whoever uses it holds the feed's lock.
//
// A file is staged under a hidden name, beside an empty witness, and published by one rename. A shipping script
// may take it at once, so its final name proves nothing. But a witness without its staged file shows that the
// rename took place; if both are gone, this is another disk, or someone has tidied up.
type Outbox struct {
	disk   Disk
	target *compiler.FileTarget
	// folder is the part of the path that does not expand. prefix starts the temporary names there,
	// and receiptPrefix that of the receipt.
	folder, prefix, receiptPrefix string
}

const (
	stagedSuffix  = ".tmp"
	witnessSuffix = ".witness.tmp"
	badSuffix     = ".bad"
	logSuffix     = ".log"
)

// NewOutbox needs some text that names the pool's database, so that a trial against another leaves its files alone.
func NewOutbox(disk Disk, feed *compiler.Feed, database string) *Outbox {
	constant, _, _ := strings.Cut(feed.Target.File.Path, "{")
	owner := sha256.Sum256([]byte(feed.Name + "\x00" + database))
	return &Outbox{
		disk: disk, target: feed.Target.File, folder: filepath.Dir(constant),
		prefix: fmt.Sprintf(".gatec-%x-", owner[:6]), receiptPrefix: fmt.Sprintf(".gatec-%x.sent-", owner[:6]),
	}
}

func (o *Outbox) witness(file *File) string {
	return o.target.Locate(strings.TrimSuffix(file.Staged, stagedSuffix) + witnessSuffix)
}

// Stage writes and syncs the file that is to have file.Path, and fills in the rest of file.
func (o *Outbox) Stage(file *File, contents Contents) error {
	file.Batch, file.Sequence, file.Incremental = contents.Batch, contents.Sequence, contents.Feed.Incremental
	file.Format = formatName(&o.target.Layout)
	if err := o.makeRoom(file); err != nil {
		return err
	}
	if err := o.checkReceipts(file); err != nil {
		return err
	}
	file.Staged = filepath.Join(o.folder, o.prefix+strings.ToLower(rand.Text()[:12])+stagedSuffix)
	err := o.create(o.target.Locate(file.Staged), func(out io.Writer) error {
		written, err := Write(out, contents)
		file.Digest, file.OtherRecords = written.Digest, written.OtherRecords
		return err
	})
	if err == nil {
		err = o.create(o.witness(file), func(io.Writer) error { return nil })
	}
	if err == nil {
		err = o.disk.SyncFolder(o.target.Locate(o.folder))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		// The hidden name would tell nobody anything.
		return fmt.Errorf("cannot write %s: %w", o.target.Locate(file.Path), failure.Err)
	}
	return err
}

func (o *Outbox) create(path string, write func(io.Writer) error) error {
	out, err := o.disk.Create(path)
	if err != nil {
		return err
	}
	err = write(out)
	if err == nil {
		err = out.Sync()
	}
	if closeErr := out.Close(); err == nil {
		return closeErr
	}
	return err
}

// makeRoom finds, before the commit, whatever is known to stop the rename after it.
func (o *Outbox) makeRoom(file *File) error {
	path := o.target.Locate(file.Path)
	if err := o.disk.MakeFolder(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	there, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case file.Incremental:
		return fmt.Errorf("%s exists, and a file of changes never replaces another; ship it or move it away", path)
	case !there.Mode().IsRegular():
		return fmt.Errorf("%s exists, and is not a plain file", path)
	default:
		return nil
	}
}

// ErrLost says that a pending file is gone, and that nothing shows whether it was published.
var ErrLost = errors.New("it is gone, and nothing shows whether it was published")

// Inspect reports whether a file that an earlier run left pending still has to be published.
func (o *Outbox) Inspect(file *File) (waits bool, err error) {
	staged := o.target.Locate(file.Staged)
	difference, err := file.Compare(staged)
	switch {
	case err == nil && difference != "":
		return false, fmt.Errorf("%s was changed: %s; delete it and %s", staged, difference, o.witness(file))
	case !errors.Is(err, fs.ErrNotExist):
		return err == nil, err
	}
	if _, err := os.Lstat(o.witness(file)); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if difference, err := file.Compare(o.target.Locate(file.Path)); err == nil && difference == "" {
		return false, nil
	}
	return false, fmt.Errorf("%w: run the feed where %s is or, if the receiver has the file, create the empty file %s", ErrLost, staged, o.witness(file))
}

// Publish gives a staged file its name. Sync must follow before the log says so.
func (o *Outbox) Publish(file *File) error {
	if err := o.makeRoom(file); err != nil {
		return err
	}
	return o.disk.Rename(o.target.Locate(file.Staged), o.target.Locate(file.Path))
}

// Sync makes a file's new name last.
func (o *Outbox) Sync(file *File) error {
	top := filepath.Dir(o.target.Locate(file.Staged))
	for folder := filepath.Dir(o.target.Locate(file.Path)); ; folder = filepath.Dir(folder) {
		// A folder for the batch may have been shipped whole.
		if err := o.disk.SyncFolder(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if folder == top || folder == filepath.Dir(folder) {
			return nil
		}
	}
}

// Tidy takes away the witness of a published file, and what an earlier failure left under its name.
// Whatever stays does no harm, so errors are dropped.
func (o *Outbox) Tidy(file *File) {
	if file.Incremental {
		o.leaveReceipt(file)
	}
	path := o.target.Locate(file.Path)
	for _, leftover := range []string{o.witness(file), path + badSuffix, path + logSuffix} {
		_ = o.disk.Remove(leftover)
	}
}

// Sweep removes the hidden files of runs that were killed. No file may be pending.
func (o *Outbox) Sweep() {
	folder := o.target.Locate(o.folder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), o.prefix) {
			_ = o.disk.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// Condemn renames what was written of a file that will never be published, and returns that name, if any.
func (o *Outbox) Condemn(file *File) string {
	bad := o.target.Locate(file.Path) + badSuffix
	_ = o.disk.Remove(bad) // One from an earlier run would pass for this run's.
	if file.Staged == "" {
		return ""
	}
	_ = o.disk.Remove(o.witness(file))
	if o.disk.Rename(o.target.Locate(file.Staged), bad) != nil {
		return ""
	}
	return bad
}

// Explain writes a file's log, and returns its name.
func (o *Outbox) Explain(file *File, text string) (string, error) {
	log := o.target.Locate(file.Path) + logSuffix
	if err := o.disk.MakeFolder(filepath.Dir(log)); err != nil {
		return "", err
	}
	_ = o.disk.Remove(log) // If it stays, Create says so.
	return log, o.create(log, func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	})
}
