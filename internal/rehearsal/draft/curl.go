package draft

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
)

// curlValued maps the options that take a value to their long names. Any other option is a switch.
var curlValued = func() map[string]string {
	options := map[string]string{}
	for entry := range strings.FieldsSeq(`X:request H:header d:data F:form b:cookie u:user A:user-agent e:referer o:output
		c:cookie-jar m:max-time x:proxy w:write-out T:upload-file K:config E:cert D:dump-header r:range U:proxy-user
		url url-query json data-raw data-binary data-ascii data-urlencode form-string oauth2-bearer connect-timeout retry
		retry-delay retry-max-time max-redirs cacert capath key pass cert-type resolve connect-to interface limit-rate
		noproxy unix-socket aws-sigv4 variable`) {
		short, long, hasShort := strings.Cut(entry, ":")
		if !hasShort {
			short, long = "", entry
		}
		options["-"+short], options["--"+long] = long, long
	}
	return options
}()

var (
	curlProgram = regexp.MustCompile(`(?i)(^|[/\\])curl(\.exe)?$`)
	// These options change nothing that the service sees, or only what a browser sets by itself.
	curlHarmless = regexp.MustCompile(`^([sSivfgN#0-6]|silent|show-error|include|verbose|fail.*|globoff|compressed|` +
		`http.*|user-agent|referer|output|max-.*|write-out|dump-header|connect-timeout|retry.*|noproxy|no-.*|basic|path-as-is)$`)
	globEscape = regexp.MustCompile(`\\([\[\]{}])`)
)

func readCurl(d *draft, path string, text []byte) error {
	commands, err := d.shellCommands(path, lineEnds.Replace(string(text)))
	if err != nil {
		return err
	}
	before := len(d.calls)
	for _, command := range commands {
		where, words := place(path, command.line), command.words
		if words[0] == "$" && len(words) > 1 { // a prompt
			words = words[1:]
		}
		switch {
		case strings.HasPrefix(words[0], "-"):
			return input.Errorf(where, "this line starts with an option; end the line before it with \\ and nothing after")
		case !curlProgram.MatchString(words[0]):
			d.note(&d.LeftOut, "%s: a command other than curl.", where)
			continue
		}
		if err := d.addCurl(where, curlOptions(words[1:])); err != nil {
			return err
		}
	}
	if len(d.calls) == before {
		return input.Errorf(path, "found no curl command for a step; start each on a line of its own, as Copy as cURL does")
	}
	return nil
}

// curlOptions gives each option its long name if it has a value. An address has the name url.
func curlOptions(words []string) (options []field) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		next := func() string {
			if i++; i < len(words) {
				return words[i]
			}
			return ""
		}
		switch name, value, hasValue := strings.Cut(word, "="); {
		case !strings.HasPrefix(word, "-"):
			options = append(options, field{name: "url", value: word})
		case hasValue && strings.HasPrefix(word, "--"):
			options = append(options, field{name: name[2:], value: value})
		case strings.HasPrefix(word, "--") && curlValued[word] != "":
			options = append(options, field{name: word[2:], value: next()})
		case strings.HasPrefix(word, "--"):
			options = append(options, field{name: word[2:]})
		default: // as in -sSXPOST
			for at := 1; at < len(word); at++ {
				option := field{name: word[at : at+1]}
				if long := curlValued["-"+option.name]; long != "" {
					if option = (field{name: long, value: word[at+1:]}); option.value == "" {
						option.value = next()
					}
					at = len(word)
				}
				options = append(options, option)
			}
		}
	}
	return options
}

// curlCommand is what the options of one command say.
type curlCommand struct {
	*draft
	where, method, address, contentType string
	get, follow                         bool
	headers                             []field
	account                             string
	data, query                         []string
	parts                               []*field
	leftOut                             string
}

func (d *draft) addCurl(where string, options []field) error {
	command := &curlCommand{draft: d, where: where}
	for _, option := range options {
		command.apply(option.name, option.value)
	}
	if command.address == "" {
		return input.Errorf(where, "this curl command has no address; add one, as in curl http://127.0.0.1:8080/buy")
	}
	c := command.call()
	if c == nil || !slices.Contains(methods, c.method) || !c.writes() && assetPath.MatchString(c.route) {
		d.note(&d.LeftOut, "Commands for static files, and for other methods than %s over HTTP.",
			strings.Join(methods, ", "))
		return nil
	}
	return d.add(c)
}

func (k *curlCommand) apply(name, value string) {
	const aFile = "what curl would read from a file, which is never opened here"
	switch name {
	case "url":
		if k.address == "" || !strings.Contains(k.address, "://") && strings.Contains(value, "://") {
			k.address = globEscape.ReplaceAllString(value, "$1")
		} else {
			k.note(&k.LeftOut, "%s: a second address.", k.where)
		}
	case "request":
		k.method = value
	case "I", "head":
		k.method = http.MethodHead
	case "G", "get":
		k.get = true
	case "L", "location", "location-trusted":
		k.follow = true
	case "user":
		k.account = value + ":"
	case "oauth2-bearer":
		k.headers = append(k.headers, field{name: "authorization", value: "Bearer " + value})
	case "header":
		if name, value, isPair := strings.Cut(value, ":"); isPair {
			k.headers = append(k.headers, field{name: name, value: value})
		} else if strings.HasPrefix(name, "@") {
			k.leftOut = aFile
		}
	case "cookie", "cookie-jar":
		if name == "cookie" && strings.Contains(value, "=") {
			k.headers = append(k.headers, field{name: "cookie", value: value})
		} else {
			k.cookies = true
		}
	case "data", "data-raw", "data-binary", "data-ascii", "json":
		if name == "json" {
			k.contentType = "application/json"
			k.headers = slices.Insert(k.headers, 0, field{name: "accept", value: k.contentType})
		}
		if name != "data-raw" && strings.HasPrefix(value, "@") {
			k.leftOut, value = aFile, ""
		}
		k.data = append(k.data, value)
	case "data-urlencode", "url-query":
		at := strings.IndexAny(value, "=@")
		encoded := strings.TrimPrefix(value[:at+1], "=") + url.QueryEscape(value[at+1:])
		if at >= 0 && value[at] == '@' {
			k.leftOut, encoded = aFile, ""
		}
		if name == "url-query" {
			k.query = append(k.query, encoded)
		} else {
			k.data = append(k.data, encoded)
		}
	case "form", "form-string":
		key, text, _ := strings.Cut(value, "=")
		if name == "form" && strings.IndexAny(text, "@<") == 0 {
			k.leftOut, k.method = aFile, cmp.Or(k.method, http.MethodPost)
			break
		}
		if name == "form" && len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' { // as Postman writes it
			text = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(text[1 : len(text)-1])
		}
		k.parts = append(k.parts, &field{name: key, value: text})
	case "upload-file", "config":
		k.leftOut = aFile
	case "k", "insecure", "cacert":
		k.note(&k.ToDo, "seckillctl always checks certificates. For a private one, set tls.ca.")
	default:
		if !curlHarmless.MatchString(name) {
			k.note(&k.LeftOut, "%s: the option %.20q.", k.where, name)
		}
	}
}

func (k *curlCommand) call() *call {
	address, method := k.address, http.MethodGet
	if !strings.Contains(strings.Split(address, "?")[0], "://") {
		address = "http://" + address
	}
	if k.get {
		k.query, k.data = append(k.query, k.data...), nil
	}
	if k.data != nil || k.parts != nil {
		method = http.MethodPost
	}
	c := newCall(k.where, cmp.Or(k.method, method), address)
	if c == nil {
		return nil
	}
	c.query, c.follow = append(c.query, parsePairs(strings.Join(k.query, "&"))...), k.follow
	if k.account != "" {
		c.addAccount(k.account)
	}
	c.addHeader("content-type", cmp.Or(k.contentType, formType))
	for _, header := range k.headers {
		c.addHeader(header.name, header.value)
	}
	switch {
	case k.parts != nil:
		c.body = body{kind: multipartBody, fields: k.parts}
	case k.contentType != "":
		c.setBody(strings.Join(k.data, ""))
	default:
		c.setBody(strings.Join(k.data, "&"))
	}
	c.body.leftOut = cmp.Or(c.body.leftOut, k.leftOut)
	return c
}
