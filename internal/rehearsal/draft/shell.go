package draft

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"seckillctl/internal/platform/input"
)

// shellCommand is the words of one command, without their quotes.
type shellCommand struct {
	line  int
	words []string
}

var (
	forCmd         = regexp.MustCompile(`(?mi)^\s*curl(\.exe)? (.* \^ *$|[^']*\^")`)
	forPowerShell  = regexp.MustCompile("(?m) `$")
	unquotedEscape = regexp.MustCompile(`(?s)\\(.)`)
	quotedEscape   = regexp.MustCompile("\\\\([\"$`\\\\])")
)

// maxCommandBytes bounds the parser's recursion, which a command of nothing but brackets would take past the stack.
const maxCommandBytes = 256 << 10

// shellCommands only parses. Nothing is expanded or run.
func (d *draft) shellCommands(path, text string) (commands []shellCommand, err error) {
	if forCmd.MatchString(text) {
		return cmdCommands(path, text)
	}
	source := &io.LimitedReader{R: strings.NewReader(forPowerShell.ReplaceAllString(text, ` \`)), N: maxCommandBytes}
	line := 0
	for statement, err := range syntax.NewParser().StmtsSeq(source) {
		if source.N == 0 {
			return nil, input.Errorf(place(path, line+1), "the next command is longer than the limit of %s; remove it",
				humanize.IBytes(maxCommandBytes))
		}
		if bad, ok := errors.AsType[syntax.ParseError](err); ok {
			line, err = int(bad.Pos.Line())-1, errors.New(bad.Text)
		}
		if err != nil {
			return nil, input.Errorf(place(path, line+1), "this is not a command for bash or cmd: %s; "+
				"copy the whole command again, and save it as UTF-8", oneLine(err.Error()))
		}
		source.N, line = maxCommandBytes, int(statement.End().Line())
		syntax.Walk(statement, func(node syntax.Node) bool {
			call, isCall := node.(*syntax.CallExpr)
			if !isCall || call.Args == nil { // an assignment may hold a command, as in TOKEN=$(curl ...)
				return true
			}
			command := shellCommand{line: int(call.Pos().Line())}
			for _, word := range call.Args {
				command.words = append(command.words, d.shellWord(place(path, command.line), word.Parts,
					unquotedEscape))
			}
			commands = append(commands, command)
			return false
		})
	}
	return commands, nil
}

func (d *draft) shellWord(where string, parts []syntax.WordPart, escape *regexp.Regexp) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(escape.ReplaceAllString(part.Value, "$1"))
		case *syntax.DblQuoted:
			word.WriteString(d.shellWord(where, part.Parts, quotedEscape))
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text, _, _ = expand.Format(nil, text, nil) // without arguments, it only reads the escapes
			}
			word.WriteString(text)
		default:
			like := "command"
			if variable, ok := part.(*syntax.ParamExp); ok && variable.Param != nil {
				like = variable.Param.Value
			}
			name, isNew := d.nameFor("shell", like)
			hole := d.holes.env(envPrefix + strings.ToUpper(name))
			if word.WriteString(hole); isNew {
				d.note(&d.ToDo, "%s: %s stands for what the shell would fill in. Export it or, if it differs between "+
					"buyers, use a capture or a column.", where, hole)
			}
		}
	}
	return word.String()
}

// cmdCommands reads what browsers write for Windows' cmd. They escape signs with ^, inside quotes too, and then
// quotes and backslashes with a backslash. Firefox has also written a quote as two.
func cmdCommands(path, text string) (commands []shellCommand, err error) {
	var word []byte
	command, line, quoted, inWord := shellCommand{line: 1}, 1, false, false
	text += "\n\n"
	// next takes one character, without the caret before it.
	next := func() (char byte, escaped bool) {
		if escaped = text[0] == '^'; escaped && quoted && plainWord.MatchString(strings.ToLower(text[1:2])) {
			escaped = bytes.HasSuffix(word, []byte("%")) // nowhere else does a browser escape a letter
		}
		if escaped {
			text = text[1:]
		}
		char, text = text[0], text[1:]
		return char, escaped
	}
	follows := func(char string) bool { return strings.HasPrefix(strings.TrimPrefix(text, "^"), char) }
	for len(text) > 1 {
		char, escaped := next()
		if char == '\n' {
			line++
		}
		switch {
		case char == '\n' && escaped:
		case char == '\\' && (follows(`"`) || follows(`\`)), char == '"' && quoted && follows(`"`):
			char, _ = next()
			word, inWord = append(word, char), true
		case char == '"':
			quoted, inWord = !quoted, true
		case quoted || !strings.ContainsRune(" \t\n&", rune(char)) || char == '&' && escaped:
			word, inWord = append(word, char), true
		default:
			if inWord {
				command.words, word, inWord = append(command.words, string(word)), nil, false
			}
			if char == '\n' || char == '&' {
				if command.words != nil {
					commands = append(commands, command)
				}
				command = shellCommand{line: line}
			}
		}
	}
	if quoted {
		return nil, input.Errorf(place(path, command.line), "a quote in this command is never closed; copy it again")
	}
	if command.words != nil {
		commands = append(commands, command)
	}
	return commands, nil
}
