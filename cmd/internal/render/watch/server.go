package watch

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/engine/engine/cmd/internal/render/page"
)

// patience is how long a browser that has stopped reading may hold up the engine's exit.
const patience = time.Second

// A Server shows one board on the loopback interface, to those who know its URL.
type Server struct {
	board       *Board
	port, token string
	page        []byte
	policy      string

	server  http.Server
	closing chan struct{}
	// streams is held for reading by each open stream, so that Close can wait for them all.
	streams sync.RWMutex
}

// Serve starts a server on a free port.
func Serve(board *Board) (*Server, error) {
	var markup bytes.Buffer
	policy, err := page.Live(&markup)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	s := &Server{
		board: board, port: fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), token: rand.Text(),
		page: markup.Bytes(), policy: policy + "; frame-ancestors 'none'", closing: make(chan struct{}),
	}
	s.server.Handler = http.HandlerFunc(s.answer)
	s.server.ReadHeaderTimeout = 10 * time.Second
	go func() { _ = s.server.Serve(listener) }() // The run goes on without its page.
	return s, nil
}

// URL returns the address of the page, which holds the token.
func (s *Server) URL() string { return "http://127.0.0.1:" + s.port + "/" + s.token + "/" }

// Close sends open pages the last report of a board that has ended, and stops serving.
func (s *Server) Close() {
	close(s.closing)
	// Shutdown would also wait for the spare connections that browsers open and never use.
	ctx, sent := context.WithTimeout(context.Background(), patience)
	defer sent()
	go func() {
		s.streams.Lock()
		defer s.streams.Unlock()
		sent()
	}()
	<-ctx.Done()
	_ = s.server.Close()
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", s.policy)
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")

	token, file, inFolder := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	// A site can point a name of its own at the loopback address, and would then count as this origin.
	case r.Host != "127.0.0.1:"+s.port && r.Host != "localhost:"+s.port:
		http.Error(w, "This page is served only as 127.0.0.1 or localhost, with its own port.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1, file != "" && file != "events":
		http.Error(w, "There is no such page. Open the URL that the engine printed.", http.StatusNotFound)
	case r.Method != http.MethodGet:
		header.Set("Allow", http.MethodGet)
		http.Error(w, "This page is read-only.", http.StatusMethodNotAllowed)
	case !inFolder:
		http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
	case file == "events":
		s.streams.RLock()
		defer s.streams.RUnlock()
		_ = stream(r.Context(), w, s.board, s.closing) // The page says so if its stream breaks.
	default:
		header.Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(s.page)
	}
}
