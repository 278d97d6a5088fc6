package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// maxBytes bounds the text that a function reads from a file or decompresses.
const maxBytes = 256 << 20

var toBase64 = base64.StdEncoding.EncodeToString

func encodingFuncs() group {
	return group{
		"base64decode":     textFunc("str", decodeBase64Text),
		"base64encode":     textFunc("str", infallible(func(s string) string { return toBase64([]byte(s)) })),
		"base64gunzip":     textFunc("str", gunzip),
		"base64gzip":       textFunc("str", gzipText),
		"textdecodebase64": recoder(decodeText),
		"textencodebase64": recoder(encodeText),
		"urldecode":        textFunc("str", url.QueryUnescape),
		"urlencode":        textFunc("str", infallible(url.QueryEscape)),
	}
}

func asText(data []byte, err error) (string, error) {
	if err == nil && !utf8.Valid(data) {
		err = errors.New("the bytes are not UTF-8 text")
	}
	return string(data), err
}

func decodeBase64Text(s string) (string, error) { return asText(base64.StdEncoding.DecodeString(s)) }

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("the content is over the limit of %d MiB", maxBytes>>20)
	}
	return data, err
}

func gzipText(s string) (string, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, s)
	// The flush adds an empty block. Without it the bytes would differ from
	// Terraform's, and whatever holds them would be planned as changed.
	err = errors.Join(err, w.Flush(), w.Close())
	return toBase64(out.Bytes()), err
}

func gunzip(s string) (string, error) {
	r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(s)))
	if err != nil {
		return "", fmt.Errorf("not gzip data in base64: %w", err)
	}
	return asText(readLimited(r))
}

func recoder(recode func(string, encoding.Encoding) (string, error)) function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		enc, err := ianaindex.IANA.Encoding(args[1].AsString())
		if err != nil || enc == nil {
			return cty.NilVal, function.NewArgErrorf(1, "%q is not the IANA name of a supported encoding", args[1].AsString())
		}
		out, err := recode(args[0].AsString(), enc)
		if err != nil {
			return cty.NilVal, function.NewArgError(0, err)
		}
		return cty.StringVal(out), nil
	}, str("str"), str("encoding"))
}

func encodeText(s string, enc encoding.Encoding) (string, error) {
	data, err := enc.NewEncoder().Bytes([]byte(s))
	if err != nil {
		return "", errors.New("the string holds a character that the encoding lacks")
	}
	return toBase64(data), nil
}

func decodeText(s string, enc encoding.Encoding) (string, error) {
	data, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return "", err
	}
	text, err := enc.NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return "", errors.New("the bytes are not valid in the encoding")
	}
	return string(text), nil
}
