package s3

import (
	"crypto/sha256"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/engine/engine/state"
)

// A server is as much of S3 as the backend uses, with faults that no real one
// produces on demand.
type server struct {
	url string

	mu      sync.Mutex
	objects map[string][]byte
	puts    int
	// outage is how many of the next requests fail.
	outage int
	// careless ignores conditions.
	careless bool
	// fault, if set, handles each PUT of the head in the server's place.
	fault func(w http.ResponseWriter, serve func(http.ResponseWriter))
}

func newServer(t *testing.T) *server {
	s := &server{objects: map[string][]byte{}}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": t.TempDir() + "/none", "AWS_SHARED_CREDENTIALS_FILE": t.TempDir() + "/none",
	} {
		t.Setenv(name, value)
	}
	return s
}

func (s *server) open(t *testing.T, stack, term string) state.Backend {
	b, err := state.OpenBackend(t.Context(), "s3://bucket/a%20prefix?lease="+term+"&endpoint="+s.url, stack, "")
	must(t, err)
	return b
}

func (s *server) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outage > 0 {
		s.outage--
		refuse(w, http.StatusServiceUnavailable, "SlowDown")
		return
	}
	serve := func(w http.ResponseWriter) { s.serve(w, r, body) }
	if s.fault != nil && r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/head") {
		s.fault(w, serve)
	} else {
		serve(w)
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func etagOf(data []byte) string { return fmt.Sprintf(`"%x"`, sha256.Sum256(data)) }

func (s *server) serve(w http.ResponseWriter, r *http.Request, body []byte) {
	key := strings.TrimPrefix(r.URL.Path, "/bucket/")
	data, exists := s.objects[key]
	match := r.Header.Get("If-Match")
	switch {
	case r.URL.Query().Has("list-type"):
		s.list(w, r.URL.Query().Get("prefix"), r.URL.Query().Get("continuation-token"))
	case r.Method == http.MethodDelete:
		delete(s.objects, key)
	case r.Method == http.MethodGet && !exists:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	case r.Method == http.MethodGet:
		w.Header().Set("ETag", etagOf(data))
		_, _ = w.Write(data)
	case !s.careless && (exists && r.Header.Get("If-None-Match") != "" || match != "" && match != etagOf(data)):
		refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
	default:
		s.objects[key], s.puts = body, s.puts+1
		w.Header().Set("ETag", etagOf(body))
	}
}

// list gives one key a page.
func (s *server) list(w io.Writer, prefix, after string) {
	page := ""
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		if strings.HasPrefix(key, prefix) && key > after {
			page = fmt.Sprintf("<Contents><Key>%s</Key></Contents><IsTruncated>true</IsTruncated><NextContinuationToken>%[1]s</NextContinuationToken>", html.EscapeString(key))
			break
		}
	}
	fmt.Fprintf(w, "<ListBucketResult>%s</ListBucketResult>", page)
}
