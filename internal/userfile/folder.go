// Package userfile reads files that people write and editors save: in any
// ordinary text encoding, with paths spelled as on any system, within limits,
// and with mistakes reported by file and line.
//
// It knows nothing of games, and of this module imports only suggest.
package userfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/orrery/orrery/internal/suggest"
)

// Limits on what is read from one folder.
const (
	MaxFileSize   = 32 << 20  // bytes in one file
	MaxFolderSize = 128 << 20 // bytes in all files together
	MaxFiles      = 4096
	MaxPath       = 1024 // bytes in a file's name, with its folders
)

// A Folder reads each file once and keeps it, so that what was checked is
// exactly what gets stored, even while someone is editing.
type Folder struct {
	fsys  fs.FS
	files map[string][]byte
	size  int
	hints int
}

// NewFolder returns a Folder that has read nothing yet.
func NewFolder(fsys fs.FS) *Folder {
	return &Folder{fsys: fsys, files: map[string][]byte{}}
}

// Files returns everything read so far, by name in Unicode normal form C.
func (f *Folder) Files() map[string][]byte { return f.files }

// Read returns a file's bytes. Accents in its name may be composed or not,
// since file systems differ. The error names the file.
func (f *Folder) Read(name string) ([]byte, error) {
	composed := norm.NFC.String(name)
	if data, ok := f.files[composed]; ok {
		return data, nil
	}
	if len(composed) > MaxPath {
		return nil, fmt.Errorf("the path %.60q… is longer than the limit of %d bytes", name, MaxPath)
	}
	if len(f.files) == MaxFiles {
		return nil, fmt.Errorf("%q is past the limit of %d files", name, MaxFiles)
	}
	data, err := f.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = f.read(norm.NFD.String(name))
	}
	var pathError *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %q%s", name, f.hint(name))
	case errors.As(err, &pathError) && pathError.Err.Error() == "path escapes from parent": // os.Root has no name for it
		return nil, fmt.Errorf("%q is reached by a symbolic link that is absolute or leaves the game's folder: put a copy in its place", name)
	case errors.As(err, &pathError):
		return nil, fmt.Errorf("cannot read %q: %w", name, pathError.Err)
	case err != nil:
		return nil, fmt.Errorf("cannot read %q: %w", name, err)
	}
	f.files[composed] = data
	f.size += len(data)
	return data, nil
}

func (f *Folder) read(name string) ([]byte, error) {
	// Opening a named pipe would wait for ever, so look first.
	info, err := fs.Stat(f.fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	case f.size+int(info.Size()) > MaxFolderSize:
		return nil, fmt.Errorf("it takes the files past the limit of %d MiB in all", MaxFolderSize>>20)
	}
	file, err := f.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // an editor is saving it
		err = nil
	}
	return data[:n], err
}

// hint suggests a name for the first part of the path that does not exist.
func (f *Folder) hint(name string) string {
	// Each reads a whole folder, and later ones would not be shown.
	if f.hints++; f.hints > 2*MaxMistakes {
		return ""
	}
	dir, base := path.Dir(name), path.Base(name)
	entries, err := fs.ReadDir(f.fsys, dir)
	if err != nil && path.Dir(dir) != dir {
		return f.hint(dir)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return suggest.Hint(base, names)
}

// Resolve turns a path written in the file from into a name within the folder.
// It takes either kind of slash, and refuses a path that leads outside.
func Resolve(from, written string) (string, error) {
	slashed := strings.ReplaceAll(written, `\`, "/")
	name := path.Join(path.Dir(from), slashed)
	switch {
	case written == "":
		return "", errors.New("the path is empty")
	case len(written) > MaxPath:
		return "", fmt.Errorf("the path is longer than the limit of %d bytes", MaxPath)
	case strings.ContainsFunc(written, unicode.IsControl):
		return "", fmt.Errorf(`the path %q holds a control character: write / between folders, since \ starts an escape`, written)
	case slashed[0] == '/' || len(slashed) > 1 && slashed[1] == ':':
		return "", fmt.Errorf("the path %q is absolute: keep the file in the game's folder, and give a relative path", written)
	case !fs.ValidPath(name):
		return "", fmt.Errorf("the path %q leaves the game's folder: move the file into it", written)
	}
	return norm.NFC.String(name), nil
}
