package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/orrery/orrery/internal/formats"
)

// A backup holds neither database's layout. Numbers are unsigned varints.
//
//	file  = magic, version, { tag, fields }, 0, SHA-256 of all before it
//	field = number | length, bytes
const (
	backupMagic   = "orrery backup\n"
	backupVersion = formats.Backup
	endTag        = 0
	maxField      = MaxContent
)

// The tags. A journal is its runs, in the order of the file.
const (
	countersTag = iota + 1
	actorTag
	runTag
	contentTag
	deploymentTag
	secretTag
	playerTag
	versionTag // of the database, or else 1
	tableTag
	rowTag // of the last table
)

type fieldType = byte

const (
	numberField fieldType = iota // int64
	flagField                    // bool, as a number
	textField                    // string
	bytesField                   // []byte
)

// section says what a tag's fields are, and where they are kept.
type section struct {
	table, columns, order string
	fields                []fieldType
}

var sections = [...]section{
	countersTag: {fields: []fieldType{numberField, numberField, numberField}}, // the last epoch, node and player
	actorTag: {"actors", "kind, key, journal, epoch, pinned, expires", "epoch",
		[]fieldType{bytesField, bytesField, numberField, numberField, flagField, numberField}},
	runTag:        {"chunks", "journal, records", "journal, id", []fieldType{numberField, bytesField}},
	contentTag:    {"content", "hash, archive", "hash", []fieldType{textField, bytesField}},
	deploymentTag: {"deployments", "hash, deployed", "id", []fieldType{textField, numberField}},
	secretTag:     {"secrets", "name, value", "name", []fieldType{textField, bytesField}},
	playerTag:     {"players", "id, name", "id", []fieldType{numberField, textField}},
	versionTag:    {fields: []fieldType{numberField}},
	tableTag:      {fields: []fieldType{textField, textField, bytesField}}, // its name, columns and their types
	rowTag:        {},
}

// ErrDamagedBackup is the error of a file that has been cut short or changed.
var ErrDamagedBackup = errors.New("the backup is damaged")

// Summary says what a backup holds.
type Summary struct {
	Bytes    int64  `json:"bytes"`
	Checksum string `json:"checksum"` // the file's last 32 bytes, in hex
	Players  int    `json:"players"`
	Actors   int    `json:"actors"`
	Editions int    `json:"editions"`
}

// tally sums the bytes and counts the rows of a backup, going either way.
type tally struct {
	sum   hash.Hash
	bytes int64
	rows  [len(sections)]int

	shared section // from the last tableTag
}

func (t *tally) section(tag int) section {
	if tag == rowTag {
		return t.shared
	}
	return sections[tag]
}

func (t *tally) Write(p []byte) (int, error) {
	t.bytes += int64(len(p))
	return t.sum.Write(p)
}

func (t *tally) summary() Summary {
	return Summary{
		Bytes: t.bytes + sha256.Size, Checksum: fmt.Sprintf("%x", t.sum.Sum(nil)),
		Players: t.rows[playerTag], Actors: t.rows[actorTag], Editions: t.rows[contentTag],
	}
}

type backupWriter struct {
	tally
	out     *bufio.Writer
	pending []byte
}

func newBackupWriter(out io.Writer) *backupWriter {
	return &backupWriter{
		tally: tally{sum: sha256.New()}, out: bufio.NewWriterSize(out, 1<<16),
		pending: binary.AppendUvarint([]byte(backupMagic), backupVersion),
	}
}

// row takes pointers to its fields, as a query scans into.
func (w *backupWriter) row(tag int, fields ...any) error {
	w.pending = append(w.pending, byte(tag))
	b := w.pending
	for _, field := range fields {
		switch v := field.(type) {
		case *int64:
			b = binary.AppendUvarint(b, uint64(*v))
		case *bool:
			if b = append(b, 0); *v {
				b[len(b)-1] = 1
			}
		case *[]byte:
			if len(*v) > maxField {
				return fmt.Errorf("a row of %s is %w: %d bytes, and the limit is %d", w.section(tag).table, ErrTooLarge, len(*v), maxField)
			}
			b = append(binary.AppendUvarint(b, uint64(len(*v))), *v...)
		}
	}
	w.rows[tag]++
	w.pending = b[:0]
	_, _ = w.Write(b) // A hash never fails.
	_, err := w.out.Write(b)
	return err
}

func (w *backupWriter) finish() (Summary, error) {
	if err := w.row(endTag); err != nil {
		return Summary{}, err
	}
	if _, err := w.out.Write(w.sum.Sum(nil)); err != nil {
		return Summary{}, err
	}
	return w.summary(), w.out.Flush()
}

// backupReader tallies what is read through it.
type backupReader struct {
	tally
	in  *bufio.Reader
	one [1]byte
}

func (r *backupReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	_, _ = r.Write(p[:n]) // A hash never fails.
	return n, err
}

func (r *backupReader) ReadByte() (byte, error) {
	_, err := io.ReadFull(r, r.one[:])
	return r.one[0], err
}

// readBackup visits each row. They can be trusted only once it has returned no error.
func readBackup(in io.Reader, visit func(tag int, of section, fields []any) error) (Summary, error) {
	r := &backupReader{tally: tally{sum: sha256.New()}, in: bufio.NewReaderSize(in, 1<<16)}
	if err := r.header(); err != nil {
		return Summary{}, err
	}
	for {
		tag, fields, err := r.row()
		if err != nil {
			return Summary{}, r.damaged(err)
		}
		if tag == endTag {
			break
		}
		if err := visit(tag, r.section(tag), fields); err != nil {
			return Summary{}, err
		}
	}
	rest, err := io.ReadAll(io.LimitReader(r.in, sha256.Size+1))
	if err == nil && !bytes.Equal(rest, r.sum.Sum(nil)) {
		err = fmt.Errorf("%w: its checksum does not match", ErrDamagedBackup)
	}
	return r.summary(), err
}

func (r *backupReader) header() error {
	magic, err := io.ReadAll(io.LimitReader(r, int64(len(backupMagic))))
	if err != nil {
		return err
	}
	if string(magic) != backupMagic {
		return errors.New("it is not an Orrery backup")
	}
	version, err := binary.ReadUvarint(r)
	if err != nil {
		return r.damaged(err)
	}
	if version > backupVersion {
		return tooNew(int64(version), backupVersion)
	}
	return nil
}

func (r *backupReader) damaged(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errors.New("it ends too soon")
	}
	return fmt.Errorf("%w at byte %d: %w", ErrDamagedBackup, r.bytes, cause)
}

func (r *backupReader) row() (tag int, fields []any, err error) {
	b, err := r.ReadByte()
	if err != nil {
		return 0, nil, err
	}
	if tag = int(b); tag >= len(sections) || tag == rowTag && r.shared.table == "" {
		return 0, nil, fmt.Errorf("there is no tag %d", tag)
	}
	r.rows[tag]++
	fields = make([]any, len(r.section(tag).fields))
	for i, kind := range r.section(tag).fields {
		if fields[i], err = r.field(kind); err != nil {
			return 0, nil, err
		}
	}
	if tag == tableTag {
		r.shared, err = readTable(fields)
	}
	return tag, fields, err
}

func (r *backupReader) field(kind fieldType) (any, error) {
	n, err := binary.ReadUvarint(r)
	switch {
	case err != nil:
		return nil, err
	case kind == numberField:
		return int64(n), nil
	case kind == flagField:
		return n != 0, nil
	case n > maxField:
		return nil, fmt.Errorf("a field claims %d bytes", n)
	}
	// Memory grows as the bytes come, so that a false length costs nothing.
	value := make([]byte, min(n, 1<<16))
	_, err = io.ReadFull(r, value)
	for have := len(value); err == nil && uint64(have) < n; have = len(value) {
		value = append(value, make([]byte, min(int(n)-have, have))...)
		_, err = io.ReadFull(r, value[have:])
	}
	if kind == textField {
		return string(value), err
	}
	return value, err
}
