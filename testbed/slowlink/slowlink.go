// Package slowlink makes a server on loopback, such as moto, behave like a distant
// cloud: every request takes a round trip, and too many at once are throttled.
//
//	link, err := slowlink.Open(moto.Getenv("AWS_ENDPOINT_URL"))
//	defer link.Close()
//	link.Set(slowlink.Conditions{Delay: 200 * time.Millisecond, Limit: 8})
//	// Run a command with AWS_ENDPOINT_URL=link.URL, and then look at link.TakeTraffic().
package slowlink

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

// Conditions say how a link treats requests. The zero value passes them on at once.
type Conditions struct {
	// Delay is added to every request, also to one that is throttled.
	Delay time.Duration
	// Limit is how many requests are served at once, if it is not 0. The rest are refused as AWS does it.
	Limit int
}

// Traffic is what a link has seen.
type Traffic struct {
	// Served and Throttled count requests. None is in both.
	Served, Throttled int
	// Peak is the most that were being served at one time.
	Peak int
	// Busy is how long at least one was being served.
	Busy time.Duration
}

// A Link is a proxy on loopback. It is safe for concurrent use.
type Link struct {
	// URL stands in for that of the server.
	URL string

	server *httptest.Server
	proxy  *httputil.ReverseProxy

	mu         sync.Mutex
	conditions Conditions
	serving    int
	busySince  time.Time
	traffic    Traffic
}

// Open starts a link to the server at a URL, with no delay and no limit.
func Open(target string) (*Link, error) {
	address, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	l := &Link{proxy: httputil.NewSingleHostReverseProxy(address)}
	l.server = httptest.NewServer(http.HandlerFunc(l.serve))
	l.URL = l.server.URL
	return l, nil
}

// Close waits for the requests under way, and stops the link.
func (l *Link) Close() { l.server.Close() }

// Set changes the conditions for the requests that arrive from now on.
func (l *Link) Set(c Conditions) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conditions = c
}

// TakeTraffic returns the traffic since it was last called.
func (l *Link) TakeTraffic() Traffic {
	l.mu.Lock()
	defer l.mu.Unlock()
	traffic := l.traffic
	l.traffic = Traffic{}
	return traffic
}

func (l *Link) serve(w http.ResponseWriter, r *http.Request) {
	delay, admitted := l.admit()
	if !admitted {
		time.Sleep(delay)
		throttle(w, r)
		return
	}
	// The place is freed before the client has the answer. Otherwise a client that
	// keeps exactly to the limit could be throttled for its next request.
	answer := httptest.NewRecorder()
	func() {
		defer l.release()
		time.Sleep(delay)
		l.proxy.ServeHTTP(answer, r)
	}()
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // the client may have left
}

func (l *Link) admit() (delay time.Duration, admitted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conditions.Limit > 0 && l.serving >= l.conditions.Limit {
		l.traffic.Throttled++
		return l.conditions.Delay, false
	}
	if l.serving == 0 {
		l.busySince = time.Now()
	}
	l.serving++
	l.traffic.Served++
	l.traffic.Peak = max(l.traffic.Peak, l.serving)
	return l.conditions.Delay, true
}

func (l *Link) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serving--
	if l.serving == 0 {
		l.traffic.Busy += time.Since(l.busySince)
	}
}
