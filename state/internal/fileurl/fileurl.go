// Package fileurl reads state URLs of the form file:PATH.
package fileurl

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// Path returns the place that a file URL names. A relative one starts from dir.
func Path(u *url.URL, dir string) (string, error) {
	path, err := url.PathUnescape(u.Opaque)
	path = cmp.Or(path, u.Path)
	if err != nil || path == "" || u.Host != "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("bad state URL: write file:RELATIVE/PATH or file:///ABSOLUTE/PATH, with %, ? and # percent-encoded")
	}
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive
	}
	if path = filepath.FromSlash(path); !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return path, nil
}
