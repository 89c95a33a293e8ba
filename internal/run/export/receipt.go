package export

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A receipt is an empty hidden file whose name has the number of the last file of changes that was published.
// It is the one record outside the pool, so it shows when a pool is new or was restored, and would send changes twice.

// receipts has the path of each, by its file's number. There is one, unless a run was killed.
func (o *Outbox) receipts() map[int64]string {
	folder, found := o.target.Locate(o.folder), map[int64]string{}
	entries, _ := os.ReadDir(folder) // A folder that may only be written to shows none.
	for _, entry := range entries {
		number, isReceipt := strings.CutPrefix(entry.Name(), o.receiptPrefix)
		if sequence, err := strconv.ParseInt(number, 10, 64); isReceipt && err == nil {
			found[sequence] = filepath.Join(folder, entry.Name())
		}
	}
	return found
}

func (o *Outbox) checkReceipts(file *File) error {
	for sequence, path := range o.receipts() {
		if file.Incremental && sequence >= file.Sequence {
			return fmt.Errorf("file number %d of this feed was published, and the pool knows only of %d, so it would send changes twice; "+
				"restore the latest pool or, if the receiver can take them again, delete %s", sequence, file.Sequence-1, path)
		}
	}
	return nil
}

// leaveReceipt makes one of a published file's witness, and then removes the older ones.
func (o *Outbox) leaveReceipt(file *File) {
	receipt := filepath.Join(o.target.Locate(o.folder), o.receiptPrefix+strconv.FormatInt(file.Sequence, 10))
	if o.disk.Rename(o.witness(file), receipt) != nil {
		return
	}
	for sequence, path := range o.receipts() {
		if sequence < file.Sequence {
			_ = o.disk.Remove(path)
		}
	}
}
