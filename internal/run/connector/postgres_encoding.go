package connector

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding/charmap"
)

// postgresEncoding is the encoding in which a database stores its text.
type postgresEncoding struct {
	name string
	// isRaw is set when the server is to convert nothing. It would fail a whole query for one byte that has no character.
	isRaw bool
	// characters has that of each byte, or utf8.RuneError, if each character has one byte. Then bytes is its inverse.
	characters []rune
	bytes      map[rune]byte

	// Which characters another encoding has, only the server knows. A session of its own asks, once for each.
	config  *pgconn.Config
	mutex   sync.Mutex
	asker   *pgconn.PgConn
	answers map[rune]bool
}

// postgresUnchecked is the encoding of a database that stores any bytes.
const postgresUnchecked = "SQL_ASCII"

func postgresCharmaps() map[string]*charmap.Charmap {
	return map[string]*charmap.Charmap{
		"LATIN1": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN3": charmap.ISO8859_3, "LATIN4": charmap.ISO8859_4,
		"LATIN5": charmap.ISO8859_9, "LATIN6": charmap.ISO8859_10, "LATIN7": charmap.ISO8859_13, "LATIN8": charmap.ISO8859_14,
		"LATIN9": charmap.ISO8859_15, "LATIN10": charmap.ISO8859_16, "ISO_8859_5": charmap.ISO8859_5,
		"ISO_8859_6": charmap.ISO8859_6, "ISO_8859_7": charmap.ISO8859_7, "ISO_8859_8": charmap.ISO8859_8,
		"WIN866": charmap.CodePage866, "WIN874": charmap.Windows874, "WIN1250": charmap.Windows1250,
		"WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252, "WIN1253": charmap.Windows1253,
		"WIN1254": charmap.Windows1254, "WIN1256": charmap.Windows1256,
		"WIN1257": charmap.Windows1257, "WIN1258": charmap.Windows1258, "KOI8R": charmap.KOI8R,
	}
}

func newPostgresEncoding(name string, config *pgconn.Config, access Access) *postgresEncoding {
	e := &postgresEncoding{name: name, isRaw: name == postgresUnchecked, config: config, answers: map[rune]bool{}}
	table, isKnown := postgresCharmaps()[name]
	if !isKnown {
		return e
	}
	const firstControl, lastControl = 0x80, 0x9f
	hasControls := strings.HasPrefix(name, "LATIN") || strings.HasPrefix(name, "ISO")
	e.isRaw, e.bytes = access == Read, map[rune]byte{}
	for b := range 256 {
		character := table.DecodeByte(byte(b))
		if hasControls && firstControl <= b && b <= lastControl {
			character = rune(b)
		}
		e.characters = append(e.characters, character)
		e.bytes[character] = byte(b)
	}
	delete(e.bytes, utf8.RuneError)
	return e
}

func (e *postgresEncoding) isUTF8() bool { return e.name == "UTF8" }

// StoresBadText reports whether a database's text may have bytes that are no character, which SQL cannot find.
func StoresBadText(db DB) bool {
	postgres, ok := db.(*postgresDB)
	return ok && (postgres.encoding.name == postgresUnchecked || slices.Contains(postgres.encoding.characters, utf8.RuneError))
}

func (e *postgresEncoding) converts() bool { return e.isRaw && e.characters != nil }

// encode spells a statement as the server expects it.
func (e *postgresEncoding) encode(sql string) (string, error) {
	if !e.converts() {
		return sql, nil
	}
	encoded := make([]byte, 0, len(sql))
	for _, character := range sql {
		b, ok := e.bytes[character]
		if !ok {
			return "", fmt.Errorf("a statement has the character %q, which the database's encoding %s lacks", character, e.name)
		}
		encoded = append(encoded, b)
	}
	return string(encoded), nil
}

// appendDecoded adds a cell as UTF-8. One with a byte that has no character is added so that it is not UTF-8.
func (e *postgresEncoding) appendDecoded(text, cell []byte) []byte {
	if !e.converts() {
		return append(text, cell...)
	}
	start, isWhole := len(text), true
	for _, b := range cell {
		if character := e.characters[b]; character != utf8.RuneError {
			text = utf8.AppendRune(text, character)
		} else {
			text, isWhole = append(text, b), false
		}
	}
	if !isWhole && utf8.Valid(text[start:]) {
		const neverInUTF8 = 0xff
		text = append(text, neverInUTF8)
	}
	return text
}

func (e *postgresEncoding) has(text string) bool {
	if !utf8.ValidString(text) {
		return false
	}
	if e.isUTF8() || e.name == postgresUnchecked {
		return true
	}
	for _, character := range text {
		if character >= utf8.RuneSelf && !e.hasCharacter(character) {
			return false
		}
	}
	return true
}

func (e *postgresEncoding) hasCharacter(character rune) bool {
	if e.bytes != nil {
		_, ok := e.bytes[character]
		return ok
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	answer, isKnown := e.answers[character]
	if !isKnown {
		answer = e.ask(character)
		e.answers[character] = answer
	}
	return answer
}

// ask says yes if it gets no answer, which leaves it to the load to fail.
func (e *postgresEncoding) ask(character rune) bool {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	if e.asker == nil {
		var err error
		if e.asker, err = pgconn.ConnectConfig(ctx, e.config); err != nil {
			return true
		}
	}
	result := e.asker.ExecParams(ctx, postgresSQL().Echo(), [][]byte{[]byte(string(character))}, nil, nil, nil).Read()
	if result.Err != nil {
		return !hasSQLState(result.Err, stateUntranslatable)
	}
	// Some encodings take two characters for one.
	return string(result.Rows[0][0]) == string(character)
}

func (e *postgresEncoding) close() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.asker != nil {
		_ = hangUpPostgres(e.asker)
	}
}
