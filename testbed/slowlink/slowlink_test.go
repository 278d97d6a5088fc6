package slowlink

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRequestsAboveTheLimitAreThrottledAsTheirServiceDoesIt(t *testing.T) {
	arrived := make(chan struct{}, 2)
	finish := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived <- struct{}{}
		<-finish
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, "made")
	}))
	defer server.Close()
	link, err := Open(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	link.Set(Conditions{Limit: 1})

	expect := func(service, contentType string, status int, text string) {
		request, _ := http.NewRequest(http.MethodPost, link.URL, nil)
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/"+service+"/aws4_request")
		request.Header.Set("Content-Type", contentType)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Error(err)
			return
		}
		defer reply.Body.Close()
		if body, _ := io.ReadAll(reply.Body); reply.StatusCode != status || !strings.Contains(string(body), text) {
			t.Errorf("%s answered %d %s, not %d with %s", service, reply.StatusCode, body, status, text)
		}
	}
	const form = "application/x-www-form-urlencoded"
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		expect("iam", form, http.StatusCreated, "made")
	}()
	<-arrived
	expect("iam", form, http.StatusBadRequest, "<Code>Throttling<")
	expect("ec2", form, http.StatusServiceUnavailable, "<Code>RequestLimitExceeded<")
	expect("s3", "application/json", http.StatusServiceUnavailable, "<Code>SlowDown<")
	expect("ssm", "application/x-amz-json-1.1", http.StatusBadRequest, `"ThrottlingException"`)
	close(finish)
	<-answered
	expect("iam", form, http.StatusCreated, "made")

	if got := link.TakeTraffic(); got.Served != 2 || got.Throttled != 4 || got.Peak != 1 {
		t.Errorf("the traffic is %+v, not 2 served one at a time, and 4 throttled", got)
	}
	if got := link.TakeTraffic(); got != (Traffic{}) {
		t.Errorf("the traffic was counted twice: %+v", got)
	}
}
