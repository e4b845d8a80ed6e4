package script

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/orrery/orrery/internal/script/chunk"
)

// A Library holds the compiled scripts of one game, for all its VMs to share.
// It is safe for concurrent use. Its files must not change.
type Library struct {
	files    fs.FS
	compiled sync.Map // path to func() (*lua.FunctionProto, error)
}

// NewLibrary returns a library that reads each script when it is first needed.
func NewLibrary(files fs.FS) *Library { return &Library{files: files} }

// Compile reports the first mistake in a file as an *Error.
func (l *Library) Compile(path string) error {
	_, err := l.proto(clean(path))
	return err
}

// Parse returns a file's syntax tree as written, for static checks.
func (l *Library) Parse(path string) ([]ast.Stmt, error) {
	path = clean(path)
	source, err := l.read(path)
	if err != nil {
		return nil, err
	}
	tree, mistake := chunk.Parse(source)
	if mistake != nil {
		return nil, &Error{File: path, Line: mistake.Line, Message: mistake.Message}
	}
	return tree, nil
}

func clean(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func (l *Library) has(path string) bool {
	if _, ok := l.compiled.Load(path); ok {
		return true
	}
	if !fs.ValidPath(path) {
		return false
	}
	info, err := fs.Stat(l.files, path)
	return err == nil && !info.IsDir()
}

// proto remembers only files that exist, so scripts cannot grow the cache.
func (l *Library) proto(path string) (*lua.FunctionProto, error) {
	compile, ok := l.compiled.Load(path)
	if !ok {
		source, err := l.read(path)
		if err != nil {
			return nil, err
		}
		compile, _ = l.compiled.LoadOrStore(path, sync.OnceValues(func() (*lua.FunctionProto, error) {
			proto, mistake := chunk.Compile(path, source, trapped)
			if mistake != nil {
				return nil, &Error{File: path, Line: mistake.Line, Message: mistake.Message}
			}
			return proto, nil
		}))
	}
	return compile.(func() (*lua.FunctionProto, error))()
}

func (l *Library) read(path string) ([]byte, error) {
	if !fs.ValidPath(path) {
		return nil, &Error{File: path, Message: "a script must be inside the game's folder"}
	}
	if info, err := fs.Stat(l.files, path); err == nil && !info.Mode().IsRegular() { // opening a named pipe would wait for ever
		return nil, &Error{File: path, Message: "the file cannot be read: it is not an ordinary file"}
	}
	file, err := l.files.Open(path)
	var source []byte
	if err == nil {
		defer file.Close()
		source, err = io.ReadAll(io.LimitReader(file, chunk.MaxSource+1))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &Error{File: path, Message: "the game has no such file"}
	case err != nil:
		return nil, &Error{File: path, Message: "the file cannot be read: " + err.Error()}
	}
	return source, nil
}
