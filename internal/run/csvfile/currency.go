package csvfile

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// currencyNames are the codes and abbreviations that may stand beside an amount. Codes that are also
// ordinary words, such as ALL and TOP, are left out.
const currencyNames = " USD EUR GBP JPY CNY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF RON INR BRL MXN ZAR SGD HKD KRW " +
	"AED SAR ILS THB IDR MYR kr kr. zł Kč Ft Fr. Rs Rs. 円 元 "

// isCurrency is true of "£", "US$", "EUR" and "kr". A cent is a part of a currency, so its sign cannot be dropped.
func isCurrency(text string) bool {
	country, sign := cutLetters(text)
	symbol, size := utf8.DecodeRuneInString(sign)
	if size == len(sign) && unicode.Is(unicode.Sc, symbol) {
		return symbol != '¢' && symbol != '￠' && len(country) <= 2 && country == strings.ToUpper(country)
	}
	return text != "" && !strings.Contains(text, " ") && strings.Contains(currencyNames, " "+text+" ")
}

// readAmount reads a number under each decimal mark. It may have a currency on either side, inside or outside its sign.
func readAmount(text string) spelled {
	text = narrowed(text)
	first := strings.IndexAny(text, "0123456789")
	if first < 0 {
		return spelled{}
	}
	last := strings.LastIndexAny(text, "0123456789")
	before, digits, after := text[:first], text[first:last+1], text[last+1:]
	var currency string
	if name := strings.TrimFunc(before, isSignOrSpace); isCurrency(name) && standsApart(name, before) {
		currency, before = name, withoutSpaces(strings.Replace(before, name, "", 1))
		after = withoutSpaces(after)
	} else if name := strings.TrimFunc(after, isSignOrSpace); isCurrency(name) {
		currency, after = name, withoutSpaces(strings.Replace(after, name, "", 1))
		before = withoutSpaces(before)
	}
	if currency != "" {
		text = before + digits + after
	}
	amount := spelled{readings: readings{readNumber(text, '.'), readNumber(text, ',')}}
	if amount.readings != (readings{}) {
		amount.currency = currency
	}
	return amount
}

// standsApart tells the amount "USD 123" from the code "USD123" or "USD-123".
func standsApart(name, before string) bool {
	_, symbol := cutLetters(name)
	return symbol != "" || strings.ContainsFunc(before, unicode.IsSpace)
}

func isSignOrSpace(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("+-−–()", r) }

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
