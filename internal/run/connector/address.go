package connector

import (
	"gatec/compiler"
	"gatec/internal/run/address"
)

type (
	// Address is address.Address.
	Address = address.Address
	// Book is address.Book.
	Book = address.Book
)

// ParseURL is address.ParseURL.
func ParseURL(location, dir string) (Address, error) { return address.ParseURL(location, dir) }

// ParseBook is address.ParseBook.
func ParseBook(arguments []string, connections []*compiler.Connection) (Book, error) {
	return address.ParseBook(arguments, connections)
}

// Default is address.Default.
func Default(c *compiler.Connection) (Address, error) { return address.Default(c) }
