package draft

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"
)

const (
	maxBodyBytes = 64 << 10
	maxJSONDepth = 24
	formType     = "application/x-www-form-urlencoded"
	boundary     = "seckillctl-boundary"
)

type bodyKind int

const (
	noBody bodyKind = iota
	formBody
	multipartBody
	jsonBody
	rawBody // one field
)

// body is a request's body, taken apart into fields.
type body struct {
	kind    bodyKind
	fields  []*field
	json    *jsonValue
	leftOut string // why a part of it is missing
}

// jsonValue keeps the order of keys and the digits of numbers.
type jsonValue struct {
	key   string
	kind  gjson.Type
	list  bool
	items []*jsonValue
	leaf  *field
}

// setBody takes a body apart, by the content type among the call's headers.
func (c *call) setBody(text string) {
	kind, options, _ := mime.ParseMediaType(c.header("content-type"))
	switch {
	case text == "":
	case len(text) > maxBodyBytes:
		c.body.leftOut = "its body, which is larger than the limit of " + humanize.IBytes(maxBodyBytes)
	case kind == "multipart/form-data":
		c.setMultipart(text, options["boundary"])
	case !utf8.ValidString(text) || c.header("content-encoding") != "":
		c.body.leftOut = "its body, which is not UTF-8 text"
	case c.setJSON(text):
	case kind == formType && strings.Contains(text, "="):
		c.body = body{kind: formBody, fields: parsePairs(text)}
	default:
		c.body = body{kind: rawBody, fields: []*field{{value: text}}}
	}
}

func (c *call) setMultipart(text, boundary string) {
	c.body.kind = multipartBody
	parts := multipart.NewReader(strings.NewReader(text), boundary)
	for {
		part, err := parts.NextPart()
		if err != nil {
			if c.body.fields == nil {
				c.body.leftOut = "its multipart body, which has no field that can be read"
			}
			return
		}
		if value, _ := io.ReadAll(part); part.FileName() == "" && utf8.Valid(value) {
			c.body.fields = append(c.body.fields, &field{name: part.FormName(), value: string(value)})
		} else {
			c.body.leftOut = "the file that it uploads"
		}
	}
}

// plainNumber is one that YAML reads as a number too.
var plainNumber = regexp.MustCompile(`^(\d+|-?\d{1,18}(\.\d+)?)$`)

// setJSON refuses what the key json could not send as it is.
func (c *call) setJSON(text string) bool {
	root := gjson.Parse(text)
	if root.Type != gjson.JSON || !json.Valid([]byte(text)) {
		return false
	}
	parsed, fits := body{kind: jsonBody}, true
	var build func(name string, value gjson.Result, depth int) *jsonValue
	build = func(name string, value gjson.Result, depth int) *jsonValue {
		node := &jsonValue{kind: value.Type, list: value.IsArray()}
		fits = fits && depth < maxJSONDepth && (value.Type != gjson.Number || plainNumber.MatchString(value.Raw))
		if value.Type != gjson.JSON {
			node.leaf = &field{name: name, value: scalarText(value)}
			if value.Type == gjson.String || value.Type == gjson.Number {
				parsed.fields = append(parsed.fields, node.leaf)
			}
			return node
		}
		seen := map[string]bool{}
		value.ForEach(func(key, item gjson.Result) bool {
			if fits = fits && (node.list || !seen[key.Str]); fits {
				node.items = append(node.items, build(sentName(name, key, item), item, depth+1))
				node.items[len(node.items)-1].key, seen[key.Str] = key.Str, true
			}
			return fits
		})
		return node
	}
	if parsed.json = build("", root, 0); fits {
		c.body = parsed
	}
	return fits
}

// wrappers are keys that say nothing about what they hold.
var wrappers = []string{"data", "result", "value", "list", "records", "rows"}

// childName says what a JSON value is. The id of {"order": {"id": 7}} is order_id.
func childName(parent string, key gjson.Result) string {
	switch {
	case key.Type != gjson.String || slices.Contains(wrappers, key.Str):
		return parent
	case strings.EqualFold(key.Str, "id") && parent != "":
		return parent + "_id"
	}
	return key.Str
}

// sentName keeps secret what lies under a secret's name, as in {"password": {"new": "..."}}. A short value is no secret.
func sentName(parent string, key, value gjson.Result) string {
	name := childName(parent, key)
	if isSecretName(parent) && !isSecretName(name) && !accountName.MatchString(identifier(name)) &&
		len(scalarText(value)) >= len("1234") {
		return parent + "_" + name
	}
	return name
}

func scalarText(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

func multipartText(fields []*field) string {
	var text strings.Builder
	for _, f := range fields {
		fmt.Fprintf(&text, "--%s\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n", boundary, f.name, f.value)
	}
	return text.String() + "--" + boundary + "--\r\n"
}
