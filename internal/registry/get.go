package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

// ErrNotFound is wrapped by the error for a 404.
var ErrNotFound = errors.New("not found")

const (
	attempts   = 3
	retryPause = 250 * time.Millisecond
	// stallLimit bounds silence, not a whole download, which may be slow.
	stallLimit = time.Minute
)

var errStalled = errors.New("the server sent nothing for a minute")

// Get returns a successful reply, whose body the caller closes. The token goes
// only to the service's own host, on each redirect too.
func (s *Service) Get(ctx context.Context, u *url.URL) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		reply, err := s.getOnce(ctx, u)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", Display(u), err)
		}
		if reply.StatusCode/100 == 2 {
			return reply, nil
		}
		reply.Body.Close()
		if attempt == attempts || reply.StatusCode < 500 && reply.StatusCode != http.StatusTooManyRequests {
			return nil, s.statusError(u, reply.StatusCode)
		}
		select {
		case <-time.After(time.Duration(attempt) * retryPause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (s *Service) statusError(u *url.URL, code int) error {
	switch code {
	case http.StatusNotFound:
		return fmt.Errorf("%s: %w", Display(u), ErrNotFound)
	case http.StatusUnauthorized, http.StatusForbidden:
		if s.owns(u) {
			return fmt.Errorf("%s: access was refused (%d); set %s to a valid token", Display(u), code, tokenVariable(s.owner))
		}
	}
	return fmt.Errorf("%s: the server answered %d %s", Display(u), code, http.StatusText(code))
}

func (s *Service) owns(u *url.URL) bool { return u.Host == s.owner || u.Host == s.Base.Host }

func (s *Service) getOnce(ctx context.Context, u *url.URL) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{cancel: cancel, timer: time.AfterFunc(stallLimit, func() { cancel(errStalled) })}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	var reply *http.Response
	if err == nil {
		reply, err = (&http.Client{Transport: transport{s}}).Do(request)
	}
	if err != nil {
		body.release()
		if inner := errors.Unwrap(err); inner != nil {
			err = inner // the outer error repeats the URL, with its query
		}
		return nil, err
	}
	body.ReadCloser, reply.Body = reply.Body, body
	return reply, nil
}

// A transport sees every request, redirected ones too.
type transport struct{ service *Service }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isSecure(request.URL) {
		return nil, fmt.Errorf("%s is refused, since it does not use HTTPS", Display(request.URL))
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "engine")
	if t.service.token != "" && t.service.owns(request.URL) {
		request.Header.Set("Authorization", "Bearer "+t.service.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func isSecure(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" && isLoopback(u) }

func isLoopback(u *url.URL) bool {
	return u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}

// A watchedBody fails when its server stalls.
type watchedBody struct {
	io.ReadCloser
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(stallLimit)
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}
