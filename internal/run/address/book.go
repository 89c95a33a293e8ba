package address

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"gatec/compiler"
)

// Book holds the URLs that were given for connections, by name.
type Book map[string]string

// ParseBook reads NAME=URL arguments. Its errors repeat no part of a URL.
func ParseBook(arguments []string, connections []*compiler.Connection) (Book, error) {
	book := Book{}
	for _, argument := range arguments {
		name, location, ok := strings.Cut(argument, "=")
		if !ok || !slices.ContainsFunc(connections, func(c *compiler.Connection) bool { return c.Name == name }) {
			var names []string
			for _, c := range connections {
				names = append(names, c.Name)
			}
			return nil, fmt.Errorf("--conn takes NAME=URL, where NAME is a connection of the project: %s", strings.Join(names, ", "))
		}
		book[name] = location
	}
	return book, nil
}

// Resolve takes a connection's URL from the book, or else the environment, or else the spec.
func (b Book) Resolve(c *compiler.Connection) (address Address, err error) {
	location, given := b[c.Name]
	if !given {
		// A variable that is set but empty is a secret that failed to arrive, and must not send rows to the default.
		location, given = os.LookupEnv(c.Variable())
	}
	if given {
		address, err = ParseURL(location, "")
	} else {
		address, err = Default(c)
	}
	if err != nil {
		return Address{}, fmt.Errorf("connection %s: %w", c.Name, err)
	}
	address.Name = c.Name
	return address, nil
}

// Default returns the address that the spec gives a connection.
func Default(c *compiler.Connection) (Address, error) {
	switch {
	case isOnlyBuilt(c.Engine) && !strings.Contains(c.Default, ":"):
		return Address{}, fmt.Errorf("%w, with --conn %s=URL or %s", onlyBuilt(c.Engine), c.Name, c.Variable())
	case c.Default == "":
		return Address{}, fmt.Errorf("it has no URL; give --conn %s=URL or set %s", c.Name, c.Variable())
	case isLocal(c.Engine) && !strings.HasPrefix(c.Default, c.Engine+":"):
		return ParseURL(c.Engine+":"+c.Default, c.Dir)
	default:
		return ParseURL(c.Default, c.Dir)
	}
}
