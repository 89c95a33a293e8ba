// Package conformance holds the tests that every engine must pass. They are written once, and each runs as a
// subtest named for the engine:
//
//	go test ./internal/test/conformance -run '/postgres'
//
// An engine joins by registering itself in a file of its own, such as engine_postgres_test.go. No other file names one.
//
// GATEC_FEEDS, GATEC_HISTORIES, GATEC_TEXTS, GATEC_KILLS and GATEC_STARTS raise the number of random cases, and
// GATEC_SEED moves their first seed. GATEC_ROUTES=all takes every case along every route on the slow engines too.
package conformance
