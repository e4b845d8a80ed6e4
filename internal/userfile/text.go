package userfile

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Text returns a file's bytes as UTF-8 with no byte order mark, and with lines
// that end in \n. It reads UTF-8 and UTF-16. Anything else is a *Mistake, since
// a guess at a code page would change names silently.
func Text(file string, data []byte) ([]byte, error) {
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil {
			return nil, &Mistake{File: file, Message: "the text is not valid UTF-16: save it as UTF-8"}
		}
		data = decoded
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) {
			return nil, &Mistake{File: file, Line: number, Message: "the text is not UTF-8: save the file as UTF-8"}
		}
	}
	return data, nil
}

// utf16Order recognises UTF-16 by its mark or, since every format here starts
// with an ASCII character, by the zero byte beside the first one.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	if len(data) < 2 {
		return unicode.BigEndian, false
	}
	if data[0] == 0xFF && data[1] == 0xFE || data[0] != 0 && data[1] == 0 {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, data[0] == 0xFE && data[1] == 0xFF || data[0] == 0 && data[1] != 0
}

// A lineCounter finds the lines of offsets that never go back.
type lineCounter struct {
	text           []byte
	offset, passed int
}

func (c *lineCounter) lineAt(offset int) int {
	offset = min(max(offset, c.offset), len(c.text))
	c.passed += bytes.Count(c.text[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.passed + 1
}
