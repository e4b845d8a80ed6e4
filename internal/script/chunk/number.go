package chunk

import (
	"errors"
	"strconv"
	"strings"
)

// Number reads a numeral as Lua 5.1 does: decimal or whole hexadecimal, with an
// optional sign and surrounding space. Go's own forms (010 as octal, 0b1, 1_0,
// inf) are not numerals.
func Number(text string) (float64, bool) {
	text = strings.Trim(text, " \t\n\v\f\r")
	body, alphabet := strings.TrimLeft(text, "+-"), "0123456789.eE+-"
	if strings.HasPrefix(body, "0x") || strings.HasPrefix(body, "0X") {
		body, alphabet = body[2:], "0123456789abcdefABCDEF"
		text += "p0"
	}
	if strings.TrimLeft(body, alphabet) != "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}
