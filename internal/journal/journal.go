// Package journal is the file in which an activity leaves its server: its
// records, and all else that replaying them needs. Any build of Orrery can
// replay it, whatever game that build was made for.
//
// Of this module it imports activity, actor, catalog, content, formats, mail, schema, userfile and wire.
package journal

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/formats"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// A file is the magic, its version, its contents, and the hash of all that. The records have a version of their own.
const (
	magic    = "orjournal"
	hashSize = 8

	// Extension ends the name that a file is given.
	Extension = ".journal"
)

// Limits on a file. Each thing in it takes far more memory than bytes, so their size alone would not do.
const (
	MaxFile      = 256 << 20
	MaxRecords   = 1 << 20 // which is more than activity.MaxWakes
	MaxRecord    = 4 << 20 // bytes
	MaxEffects   = 1 << 20
	MaxReceivers = 1 << 14 // of those effects
)

// Journal is an activity's records, and the editions of its game.
type Journal struct {
	Key     string
	Records [][]byte
	Games   *catalog.Catalog
}

type contents struct {
	key     string
	records [][]byte
	schema  []byte // compact
	game    []byte // an archive

	// A player's map stands in for one of the game's, if it has an ID.
	playerMap content.PlayerMap
	mapFiles  []mapFile
}

type mapFile struct {
	name string
	data []byte
}

func (c *contents) stream(s *wire.Stream) {
	s.String(&c.key, wire.MaxName)
	wire.List(s, &c.records, MaxRecords, func(record *[]byte, s *wire.Stream) { s.Bytes(record, MaxRecord) })
	s.Bytes(&c.schema, schema.MaxSourceSize)
	s.Bytes(&c.game, MaxFile)
	s.String(&c.playerMap.ID, wire.MaxName)
	s.String(&c.playerMap.Activity, wire.MaxName)
	s.String(&c.playerMap.File, userfile.MaxPath)
	wire.List(s, &c.mapFiles, content.MaxMapEntries, func(f *mapFile, s *wire.Stream) {
		s.String(&f.name, userfile.MaxPath)
		s.Bytes(&f.data, content.MaxMapBytes)
	})
}

// ErrTooLarge is the error of a journal that is past a limit.
var ErrTooLarge = errors.New("the journal is too large for a file")

var errTooLong = fmt.Errorf("%w: with its game it may have %d MiB", ErrTooLarge, MaxFile>>20)

// checkRecords leaves one that cannot be read for a replay to report.
func checkRecords(records [][]byte) error {
	if len(records) > MaxRecords {
		return fmt.Errorf("%w: it may have %d records", ErrTooLarge, MaxRecords)
	}
	effects, receivers := 0, map[actor.ID]bool{}
	for i, record := range records {
		if len(record) > MaxRecord {
			return fmt.Errorf("%w: record %d has more than %d MiB", ErrTooLarge, i+1, MaxRecord>>20)
		}
		_ = activity.Effects(record, func(to actor.ID, _ mail.Effect) { effects, receivers[to] = effects+1, true })
		if effects > MaxEffects || len(receivers) > MaxReceivers {
			return fmt.Errorf("%w: record %d takes it past %d effects, for %d receivers", ErrTooLarge, i+1, MaxEffects, MaxReceivers)
		}
	}
	return nil
}

// File returns the journal's file. Its error is activity.ErrNoRun if there is nothing to replay.
func (j *Journal) File(ctx context.Context) ([]byte, error) {
	name, err := activity.EditionOf(j.Records)
	if err != nil {
		return nil, err
	}
	if err := checkRecords(j.Records); err != nil {
		return nil, err
	}
	base, id, derived := catalog.Split(name)
	edition, err := j.Games.Await(ctx, base)
	if err != nil {
		return nil, err
	}
	c := contents{key: j.Key, records: j.Records, schema: edition.Schema.Compact(), game: edition.Archive()}
	if derived {
		m, err := j.Games.PlayerMap(id)
		if err != nil {
			return nil, err
		}
		c.playerMap = *m
		for _, name := range slices.Sorted(maps.Keys(m.Files)) {
			c.mapFiles = append(c.mapFiles, mapFile{name, m.Files[name]})
		}
	}
	s := wire.Writer(append([]byte(magic), formats.JournalFile))
	if c.stream(s); len(s.Data())+hashSize > MaxFile {
		return nil, errTooLong
	}
	return binary.LittleEndian.AppendUint64(s.Data(), xxh3.Hash(s.Data())), nil
}

// Is reports whether a file that begins so is meant as a journal.
func Is(file []byte) bool { return bytes.HasPrefix(file, []byte(magic)) }

// Read undoes File. The file need not be trusted, and the journal shares its memory.
func Read(file []byte) (*Journal, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	switch end := len(file) - hashSize; {
	case !ok:
		return nil, errors.New("it is not an activity's journal")
	case len(file) > MaxFile:
		return nil, errTooLong
	case len(rest) > 0 && rest[0] != formats.JournalFile:
		return nil, fmt.Errorf("it is a journal of version %d, and this Orrery reads version %d", rest[0], formats.JournalFile)
	case len(rest) <= hashSize || xxh3.Hash(file[:end]) != binary.LittleEndian.Uint64(file[end:]):
		return nil, errors.New("the journal is damaged or cut short: download it again")
	}
	var c contents
	s := wire.Reader(rest[1 : len(rest)-hashSize])
	if c.stream(s); s.Err() != nil {
		return nil, fmt.Errorf("the journal is malformed: %w", s.Err())
	}
	if err := checkRecords(c.records); err != nil {
		return nil, err
	}
	games, err := c.catalog()
	if err != nil {
		return nil, fmt.Errorf("the game in the journal: %w", err)
	}
	return &Journal{Key: c.key, Records: c.records, Games: games}, nil
}

func (c *contents) catalog() (*catalog.Catalog, error) {
	kinds, err := schema.Parse("its schema", c.schema)
	if err != nil {
		return nil, err
	}
	game, err := content.Open(c.game)
	if err != nil {
		return nil, err
	}
	games, err := catalog.New(game, kinds, func(string) ([]byte, error) { return nil, errors.New("the file holds another") })
	if err != nil || c.playerMap.ID == "" {
		return games, err
	}
	for _, f := range c.mapFiles {
		if c.playerMap.Files == nil {
			c.playerMap.Files = map[string][]byte{}
		}
		c.playerMap.Files[f.name] = f.data
	}
	games.PlayerMap = func(string) (*content.PlayerMap, error) { return &c.playerMap, nil }
	return games, nil
}
