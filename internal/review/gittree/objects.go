package gittree

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// submoduleMode marks a submodule in a tree or an index.
const submoduleMode = "160000"

// objects reads from one `git cat-file --batch`, and keeps what it has read.
type objects struct {
	command      *exec.Cmd
	requests     io.WriteCloser
	answers      *bufio.Reader
	likelySuffix string

	mutex    sync.Mutex
	contents map[string][]byte
	folders  map[string][]entry
}

func startObjects(g git, likelySuffix string) (o *objects, err error) {
	o = &objects{likelySuffix: likelySuffix, contents: map[string][]byte{}, folders: map[string][]entry{}}
	o.command = g.command("cat-file", "--batch")
	o.requests, o.answers, err = converse(o.command)
	return o, err
}

// converse starts a command that answers requests.
func converse(command *exec.Cmd) (io.WriteCloser, *bufio.Reader, error) {
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	const pipeSize = 64 << 10
	return requests, bufio.NewReaderSize(answers, pipeSize), command.Start()
}

func (o *objects) close() error {
	_ = o.requests.Close() // Wait reports what went wrong.
	_, _ = io.Copy(io.Discard, o.answers)
	return o.command.Wait()
}

func (o *objects) content(id string) ([]byte, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.cached(id)
}

func (o *objects) cached(id string) ([]byte, error) {
	if _, ok := o.contents[id]; !ok {
		if err := o.fetch([]string{id}); err != nil {
			return nil, err
		}
	}
	content, ok := o.contents[id]
	if !ok {
		return nil, fmt.Errorf("this clone lacks git object %s", id)
	}
	return content, nil
}

// fetch asks for objects while it reads the answers, so that neither pipe fills up.
func (o *objects) fetch(ids []string) error {
	go func() {
		// If git has gone, reading fails too.
		_, _ = io.WriteString(o.requests, strings.Join(ids, "\n")+"\n")
	}()
	for _, id := range ids {
		header, err := o.answers.ReadString('\n')
		if err != nil {
			return fmt.Errorf("git cat-file stopped: %w", err)
		}
		fields := strings.Fields(header)
		size, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil {
			continue // The answer is "missing".
		}
		content := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(o.answers, content); err != nil {
			return fmt.Errorf("git cat-file stopped: %w", err)
		}
		o.contents[id] = content[:size]
	}
	return nil
}

// folder returns the entries of a tree object, sorted by name.
func (o *objects) folder(id string) ([]entry, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if entries, ok := o.folders[id]; ok {
		return entries, nil
	}
	rest, err := o.cached(id)
	if err != nil {
		return nil, err
	}
	modes := map[string]fs.FileMode{"40000": fs.ModeDir, "040000": fs.ModeDir, "120000": fs.ModeSymlink, submoduleMode: fs.ModeDir}
	var entries []entry
	var likely []string
	// Each entry is a mode, a space, a name, a zero byte and a hash.
	for hashSize := hex.DecodedLen(len(id)); len(rest) > 0; rest = rest[hashSize:] {
		var head []byte
		if head, rest, _ = bytes.Cut(rest, []byte{0}); len(rest) < hashSize {
			return nil, fmt.Errorf("git tree %s is damaged", id)
		}
		mode, name, _ := strings.Cut(string(head), " ")
		id := hex.EncodeToString(rest[:hashSize])
		entries = append(entries, entry{name: name, mode: modes[mode], id: id, isSubmodule: mode == submoduleMode})
		if strings.HasSuffix(name, o.likelySuffix) {
			likely = append(likely, id)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	o.folders[id] = entries
	if likely != nil {
		err = o.fetch(likely)
	}
	return entries, err
}
