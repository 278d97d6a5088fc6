// Package acceptance tests state on real servers, and with real processes that
// race, pause and die. Its tests need the build tag acceptance.
package acceptance
