package compute

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/google/uuid"
)

// function takes texts, and gives one. A number may stand for a text.
type function struct {
	arguments int
	call      func(args []string) (string, error)
}

// Their errors never quote an argument, since a part of a secret could not be masked.
var functions = map[string]function{
	"env":         {1, func(a []string) (string, error) { return a[0], nil }}, // its argument was replaced by the value
	"uuid":        {0, func([]string) (string, error) { return uuid.NewString(), nil }},
	"urlencode":   encoder(url.QueryEscape),
	"urldecode":   decoder("URL-encoded", url.QueryUnescape),
	"base64":      encoder(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"unbase64":    decoder("Base64", unbase64),
	"unhex":       decoder("hexadecimal", unhex),
	"md5":         digest(md5.New),
	"sha1":        digest(sha1.New),
	"sha256":      digest(sha256.New),
	"hmac_sha256": {2, func(a []string) (string, error) { return sum(hmac.New(sha256.New, []byte(a[0])), a[1]), nil }},
}

// builtIn are the language's own functions that are offered. The others loop, or read the time zone files.
var builtIn = []string{
	"string", "int", "float", "len", "abs", "ceil", "floor", "round", "min", "max", "upper", "lower", "trim", "trimPrefix",
	"trimSuffix", "hasPrefix", "hasSuffix", "indexOf", "lastIndexOf", "replace", "repeat", "split", "join", "sort",
	"first", "last", "toJSON", "fromJSON", "now",
}

func functionNames() []string {
	return slices.Concat(slices.Sorted(maps.Keys(functions)), []string{"now_ms"}, builtIn)
}

var functionOptions = func() []expr.Option {
	nowMS := func(...any) (any, error) { return int(time.Now().UnixMilli()), nil }
	options := []expr.Option{expr.DisableAllBuiltins(), expr.Function("now_ms", nowMS, new(func() int))}
	for _, name := range builtIn {
		options = append(options, expr.EnableBuiltin(name))
	}
	signatures := []any{new(func() string), new(func(any) string), new(func(any, any) string)}
	for name, f := range functions {
		options = append(options, expr.Function(name, f.apply, signatures[f.arguments]))
	}
	return options
}()

func (f function) apply(values ...any) (_ any, err error) {
	args := make([]string, len(values))
	for i, value := range values {
		if args[i], err = textOf(value); err != nil {
			return nil, err
		}
	}
	result, err := f.call(args)
	if len(result) > maxBytes {
		return nil, errTooLarge
	}
	return result, err
}

var errNotText = errors.New("it gives a list, a mapping or a time; make text of it with join, toJSON or string")

func textOf(value any) (string, error) {
	switch value := value.(type) {
	case string:
		if len(value) > maxBytes {
			return "", errTooLarge
		}
		return value, nil
	case int, int64, bool:
		return fmt.Sprint(value), nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case nil:
		return "", errors.New("it gives nil")
	}
	return "", errNotText
}

func encoder(encode func(string) string) function {
	return function{1, func(a []string) (string, error) { return encode(a[0]), nil }}
}

func decoder(encoding string, decode func(string) (string, error)) function {
	return function{1, func(a []string) (string, error) {
		text, err := decode(a[0])
		if err != nil {
			return "", fmt.Errorf("the value is not %s", encoding)
		}
		return text, nil
	}}
}

var fromURLAlphabet = strings.NewReplacer("-", "+", "_", "/")

// unbase64 takes both alphabets, with or without padding.
func unbase64(text string) (string, error) {
	decoded, err := base64.RawStdEncoding.DecodeString(fromURLAlphabet.Replace(strings.TrimRight(text, "=")))
	return string(decoded), err
}

func unhex(text string) (string, error) {
	decoded, err := hex.DecodeString(text)
	return string(decoded), err
}

func digest(newHash func() hash.Hash) function {
	return encoder(func(text string) string { return sum(newHash(), text) })
}

func sum(h hash.Hash, text string) string {
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}
