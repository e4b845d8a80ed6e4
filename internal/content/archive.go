package content

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"

	"github.com/orrery/orrery/internal/formats"
	"github.com/orrery/orrery/internal/userfile"
)

// An archive is a zip file, so that anyone can look inside one. It is sorted by
// name and has no times and no compression, so the same files always give the
// same bytes. Its comment is its version.
var archiveVersion = fmt.Sprint("orrery game ", formats.Edition)

// Archive returns the game's files as one value for Open. The caller must not
// change it.
func (g *Game) Archive() []byte { return g.archive }

// Open loads a game from what Archive returned. The archive need not be trusted.
func Open(archive []byte) (*Game, error) {
	// Package zip takes some 250 bytes for each entry, before it says how many there are.
	reader := &rationed{bytes.NewReader(archive), maxDirectory}
	files, err := zip.NewReader(reader, int64(len(archive)))
	if reader.left < 0 || err == nil && len(files.File) > userfile.MaxFiles {
		return nil, fmt.Errorf("the game's archive holds more than the limit of %d files", userfile.MaxFiles)
	} else if err != nil {
		return nil, fmt.Errorf("the game's archive is damaged: %w", err)
	}
	reader.left = math.MaxInt64
	if files.Comment != archiveVersion {
		return nil, fmt.Errorf("the game's archive is marked %.40q, and this build reads %q", files.Comment, archiveVersion)
	}
	// Loading would only warn of a damaged image, and go on under another hash.
	room := uint64(len(archive))
	for _, file := range files.File {
		if len(file.Name) > userfile.MaxPath || !fs.ValidPath(file.Name) {
			return nil, fmt.Errorf("the game's archive holds %.60q, which leaves its folder or is past the limit of %d bytes", file.Name, userfile.MaxPath)
		}
		if file.CompressedSize64 > room {
			return nil, errors.New("the game's archive is damaged: its files overlap")
		}
		room -= file.CompressedSize64
		if err := verify(file); err != nil {
			return nil, fmt.Errorf("the game's archive is damaged at %.60q: %w", file.Name, err)
		}
	}
	return Load(files)
}

// maxDirectory is more than is read to list the most files, with the longest names.
const maxDirectory = userfile.MaxFiles * (userfile.MaxPath + 256)

// rationed fails once it has been asked for so many bytes.
type rationed struct {
	io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, zip.ErrFormat
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func verify(file *zip.File) error {
	if file.Method != zip.Store {
		return zip.ErrAlgorithm
	}
	contents, err := file.Open()
	if err != nil {
		return err
	}
	defer contents.Close()
	_, err = io.Copy(io.Discard, contents)
	return err
}

// seal gives the game its files, archive and hash, and the page that is in a folder of them, if any.
func (g *Game) seal(files map[string][]byte, page string) error {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%d %s %d ", len(name), name, len(files[name]))
		hash.Write(files[name])
	}
	g.Hash = hex.EncodeToString(hash.Sum(nil))
	archive, view, err := pack(files, archiveVersion)
	g.archive, g.Files = archive, view
	if err == nil && page != "" {
		g.Page, err = openPage(archive, view, page)
	}
	return err
}

// pack returns an archive, and a view of it.
func pack(files map[string][]byte, version string) ([]byte, *zip.Reader, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		const utf8Name, version2 = 1 << 11, 20
		entry, err := writer.CreateRaw(&zip.FileHeader{
			Name: name, Flags: utf8Name, CreatorVersion: version2, ReaderVersion: version2, Method: zip.Store,
			CRC32: crc32.ChecksumIEEE(data), CompressedSize64: uint64(len(data)), UncompressedSize64: uint64(len(data)),
		})
		if err == nil {
			_, err = entry.Write(data)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("archiving %q: %w", name, err)
		}
	}
	if err := errors.Join(writer.SetComment(version), writer.Close()); err != nil {
		return nil, nil, err
	}
	reader, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	return archive.Bytes(), reader, err
}
