package slowlink

import (
	"fmt"
	"net/http"
	"strings"
)

// throttle refuses a request in the words of its service, so that an SDK backs off and tries again.
func throttle(w http.ResponseWriter, r *http.Request) {
	// A signature's scope ends in the service's name and a fixed word.
	signedFor := func(service string) bool {
		return strings.Contains(r.Header.Get("Authorization"), "/"+service+"/aws4_request")
	}
	answer := func(status int, contentType, body string) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
	xmlError := func(code string) string {
		return "<Error><Code>" + code + "</Code><Message>Rate exceeded</Message></Error>"
	}
	switch contentType := r.Header.Get("Content-Type"); {
	case signedFor("s3"):
		answer(http.StatusServiceUnavailable, "application/xml", xmlError("SlowDown"))
	case signedFor("ec2"):
		answer(http.StatusServiceUnavailable, "text/xml", "<Response><Errors>"+xmlError("RequestLimitExceeded")+"</Errors></Response>")
	case strings.Contains(contentType, "json"):
		answer(http.StatusBadRequest, contentType, `{"__type": "ThrottlingException", "message": "Rate exceeded"}`)
	default:
		answer(http.StatusBadRequest, "text/xml", "<ErrorResponse>"+xmlError("Throttling")+"</ErrorResponse>")
	}
}
