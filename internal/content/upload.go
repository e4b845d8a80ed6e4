package content

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for DecodeConfig, as are the next two
	_ "image/jpeg"
	_ "image/png"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/orrery/orrery/internal/formats"
	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/internal/userfile"
)

// Limits on the files of a player's map.
const (
	MaxMapBytes   = 4 << 20  // unpacked
	MaxMapEntries = 256      // files and folders in a zip
	MaxMapPixels  = 16 << 20 // in all its images together
)

// mapVersion is the comment of a map's archive, which is laid out as a game's is.
var mapVersion = fmt.Sprint("orrery map ", formats.PlayerMap)

// The kinds of file that are kept of an upload. An SVG is not, since a small one can stall a browser.
var (
	mapKinds   = []string{".tmx", ".tmj"}
	partKinds  = []string{".tsx", ".tsj", ".tx", ".tj", ".json", ".xml"}
	imageKinds = []string{".png", ".jpg", ".jpeg", ".gif"}
)

func isKind(name string, kinds []string) bool {
	return slices.Contains(kinds, strings.ToLower(path.Ext(name)))
}

// Unpack sets a map's Files from a Tiled map or a zip, which need not be trusted.
// If its File is empty, that becomes the only map there is.
func (m *PlayerMap) Unpack(upload []byte) (err error) {
	if !bytes.HasPrefix(upload, []byte("PK")) {
		if m.File, err = userfile.Resolve(".", cmp.Or(m.File, "map.tmx")); err != nil {
			return err
		}
		if !isKind(m.File, mapKinds) && !isKind(m.File, partKinds) {
			return fmt.Errorf("%q is not the name of a Tiled map: end it with .tmx or .tmj", m.File)
		}
		m.Files = map[string][]byte{m.File: bytes.Clone(upload)}
		return nil
	}
	if m.Files, err = unzip(upload); err != nil {
		return err
	}
	return cmp.Or(checkImages(m.Files), m.findFile())
}

// checkFiles is for files that may not have come by way of Unpack.
func (m *PlayerMap) checkFiles() error {
	size := 0
	for name, data := range m.Files {
		if size += len(data); len(name) > userfile.MaxPath {
			return fmt.Errorf("the path %.60q… is longer than the limit of %d bytes", name, userfile.MaxPath)
		}
	}
	return errors.Join(within("files", len(m.Files), MaxMapEntries), within("bytes", size, MaxMapBytes))
}

// Archive returns the map's files as one value for Unpack.
func (m *PlayerMap) Archive() ([]byte, error) {
	archive, _, err := pack(m.Files, mapVersion)
	return archive, err
}

func unzip(upload []byte) (map[string][]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(upload), int64(len(upload)))
	if err != nil {
		return nil, fmt.Errorf("the zip is damaged: %w", err)
	}
	if len(archive.File) > MaxMapEntries {
		return nil, fmt.Errorf("the zip holds more than the limit of %d files and folders", MaxMapEntries)
	}
	files, room := map[string][]byte{}, uint64(MaxMapBytes)
	for _, file := range archive.File {
		written := file.Name
		if !utf8.ValidString(written) {
			written, _ = charmap.CodePage437.NewDecoder().String(written) // the format's default, in which every byte is a character
		}
		name, err := userfile.Resolve(".", written)
		switch _, twice := files[name]; {
		case err != nil:
			return nil, fmt.Errorf("in the zip, %w", err)
		case file.Mode().IsDir() || path.Base(name)[0] == '.' || !isKind(name, slices.Concat(mapKinds, partKinds, imageKinds)):
			continue
		case twice:
			return nil, fmt.Errorf("the zip holds %q twice", name)
		case !file.Mode().IsRegular():
			return nil, fmt.Errorf("%q in the zip is a link, not a file", name)
		case file.Flags&1 != 0:
			return nil, errors.New("the zip has a password: make one without")
		case file.UncompressedSize64 > room:
			return nil, fmt.Errorf("%q takes the files past the limit of %d MiB unpacked", name, MaxMapBytes>>20)
		}
		room -= file.UncompressedSize64
		if files[name], err = inflate(file); err != nil {
			return nil, fmt.Errorf("the zip is damaged at %q: %w", name, err)
		}
	}
	return files, nil
}

// inflate relies on package zip to fail past the size that a file declares.
func inflate(file *zip.File) ([]byte, error) {
	contents, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	return io.ReadAll(contents)
}

// checkImages bounds what other players' browsers must unpack.
func checkImages(files map[string][]byte) error {
	pixels := 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !isKind(name, imageKinds) {
			continue
		}
		size, _, err := image.DecodeConfig(bytes.NewReader(files[name]))
		if err != nil {
			return &Mistake{File: name, Message: "this is not a PNG, JPEG or GIF image"}
		}
		if pixels += size.Width * size.Height; pixels > MaxMapPixels {
			return &Mistake{File: name, Message: fmt.Sprintf("this takes the images past the limit of %d pixels", MaxMapPixels)}
		}
	}
	return nil
}

func (m *PlayerMap) findFile() (err error) {
	names := slices.Sorted(maps.Keys(m.Files))
	if m.File != "" {
		if m.File, err = userfile.Resolve(".", m.File); err == nil && !slices.Contains(names, m.File) {
			err = fmt.Errorf("the zip has no file %q%s", m.File, suggest.Hint(m.File, names))
		}
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !isKind(name, mapKinds) })
	if len(names) != 1 {
		return fmt.Errorf("the zip holds %d .tmx or .tmj files: say which file is the map", len(names))
	}
	m.File = names[0]
	return nil
}
