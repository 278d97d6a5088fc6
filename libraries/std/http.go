package std

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/libraries"
)

const (
	maxBody      = 16 << 20
	maxRedirects = 10
	// requestTimeout bounds a request whose node has no timeout of its own.
	requestTimeout = 5 * time.Minute
)

type readHTTPInputs struct {
	URL     string            `engine:"url" doc:"An http or https address."`
	Headers map[string]string `engine:"headers,optional" doc:"Request headers."`
}

type sendHTTPInputs struct {
	readHTTPInputs
	Method  string `engine:"method" default:"GET" doc:"The request method."`
	Body    string `engine:"body,optional" doc:"The request body."`
	OKCodes []int  `engine:"ok_codes,optional" doc:"The statuses that mean success. The default is 200 to 299."`
}

type readHTTPOutputs struct {
	Status int    `engine:"status" doc:"The response's status code."`
	Body   string `engine:"body" doc:"The response's body."`
}

func (in readHTTPInputs) Validate() error { return checkURL(in.URL) }

func checkURL(text string) error {
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return libraries.Invalid("url", "it must be an address that starts with http:// or https://")
	}
	return nil
}

func readHTTP(ctx context.Context, _ noConfig, in readHTTPInputs) (readHTTPOutputs, error) {
	return request(ctx, sendHTTPInputs{readHTTPInputs: in, Method: http.MethodGet})
}

func sendHTTP(ctx context.Context, _ noConfig, in sendHTTPInputs, _ io.Writer) (readHTTPOutputs, error) {
	out, err := request(ctx, in)
	if err == nil && !slices.Contains(in.OKCodes, out.Status) && (in.OKCodes != nil || !succeeded(out.Status)) {
		err = statusError(out.Status)
	}
	return out, err
}

func succeeded(status int) bool { return status/100 == 2 }

func statusError(status int) error {
	return fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
}

func request(ctx context.Context, in sendHTTPInputs) (readHTTPOutputs, error) {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, requestTimeout)
		defer cancel()
	}
	req, err := http.NewRequestWithContext(ctx, strings.ToUpper(in.Method), in.URL, strings.NewReader(in.Body))
	if err != nil {
		return readHTTPOutputs{}, libraries.Invalid("method", "it is not an HTTP method")
	}
	for name, value := range in.Headers {
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := (&http.Client{CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		// The URL is left out, since its query may hold a token.
		return readHTTPOutputs{}, fmt.Errorf("the request failed: %w", errors.Unwrap(err))
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	if len(body) > maxBody {
		err = fmt.Errorf("the server answered %d with a body over the limit of %d MiB", resp.StatusCode, maxBody>>20)
	}
	return readHTTPOutputs{resp.StatusCode, string(body)}, err
}

// checkRedirect keeps headers, any of which may be a credential, from another server.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("there were more than %d redirects", maxRedirects)
	}
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme && first.Scheme == "https" {
		next.Header = http.Header{}
	}
	return nil
}
