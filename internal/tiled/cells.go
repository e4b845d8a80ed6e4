package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/klauspost/compress/zstd"

	"github.com/orrery/orrery/level"
)

func isBlank(data *node) bool { return data == nil || strings.TrimSpace(data.Text) == "" }

// decode returns exactly count tile ids. Its error continues a subject.
func (r *reader) decode(data *node, encoding, compression string, count int) (gids []uint32, err error) {
	switch {
	case isBlank(data):
	case encoding == "" || encoding == "csv":
		gids, err = decodeCSV(data.Text, count)
	case encoding == "base64":
		gids, err = r.decodeBase64(data.Text, compression, count)
	default:
		err = fmt.Errorf("has the encoding %s: only csv, base64 and plain XML are supported", quote(encoding))
	}
	switch {
	case err != nil:
		return nil, err
	case len(gids) < count:
		return nil, fmt.Errorf("is cut short: it holds %d of its %d cells", len(gids), count)
	case len(gids) > count:
		return nil, fmt.Errorf("holds more than its %d cells", count)
	}
	return gids, nil
}

// decodeCSV stops at one more than count.
func decodeCSV(text string, count int) ([]uint32, error) {
	gids := make([]uint32, 0, min(count, len(text)))
	for field := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ',' || unicode.IsSpace(c) }) {
		gid, ok := parseGID(field)
		if !ok {
			return nil, fmt.Errorf("has %s for cell %d, which is not a tile id", quote(field), len(gids)+1)
		}
		if gids = append(gids, gid); len(gids) > count {
			break
		}
	}
	return gids, nil
}

// parseGID also takes the 1.0 and 2.1e9 of tools that keep every number as a float.
func parseGID(text string) (uint32, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return uint32(value), err == nil && value >= 0 && value < 1<<32 && value == float64(uint32(value))
}

// decodeBase64 stops at one more than count, however far the data would inflate.
func (r *reader) decodeBase64(text, compression string, count int) ([]uint32, error) {
	packed, err := base64.RawStdEncoding.DecodeString(strings.Map(func(c rune) rune {
		if c == '=' || unicode.IsSpace(c) {
			return -1
		}
		return c
	}, text))
	if err != nil {
		return nil, errors.New("is cut short or damaged: its data is not base64")
	}
	open := decompressions[compression]
	if open == nil {
		return nil, fmt.Errorf("has the compression %s: only zlib, gzip and zstd are supported", quote(compression))
	}
	stream, err := open(&r.decompress, bytes.NewReader(packed))
	var raw []byte
	if err == nil {
		raw, err = io.ReadAll(io.LimitReader(stream, int64(count+1)*4))
	}
	if err != nil {
		return nil, fmt.Errorf("is cut short or damaged: its %s data does not unpack (%w)", compression, err)
	}
	gids := make([]uint32, len(raw)/4)
	for i := range gids {
		gids[i] = binary.LittleEndian.Uint32(raw[i*4:])
	}
	return gids, nil
}

// A decompressor keeps a decoder of each kind, since one is far larger than a chunk.
type decompressor struct {
	zlib io.Reader
	gzip gzip.Reader
	zstd *zstd.Decoder // it starts no goroutine, and so need not be closed
}

var decompressions = map[string]func(*decompressor, io.Reader) (io.Reader, error){
	"":     func(_ *decompressor, plain io.Reader) (io.Reader, error) { return plain, nil },
	"gzip": func(d *decompressor, packed io.Reader) (io.Reader, error) { return &d.gzip, d.gzip.Reset(packed) },
	"zlib": func(d *decompressor, packed io.Reader) (_ io.Reader, err error) {
		if old, ok := d.zlib.(zlib.Resetter); ok {
			return d.zlib, old.Reset(packed, nil)
		}
		d.zlib, err = zlib.NewReader(packed)
		return d.zlib, err
	},
	"zstd": func(d *decompressor, packed io.Reader) (_ io.Reader, err error) {
		if d.zstd != nil {
			return d.zstd, d.zstd.Reset(packed)
		}
		d.zstd, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(4*level.MaxCells))
		return d.zstd, err
	},
}
