package reports

import (
	"regexp"
	"strings"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
)

const longestLogLine = 400 // in characters; the whole line is in report.json and in logs/

var terminalColours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// logLines is the end of a part's log, without the colours and tabs that would show as unprintable characters.
func logLines(e judge.Exit) []string {
	return phrase.Each(e.Log, func(line string) string {
		line = strings.ReplaceAll(terminalColours.ReplaceAllString(strings.TrimRight(line, "\r\n"), ""), "\t", "    ")
		if letters := []rune(line); len(letters) > longestLogLine {
			line = string(letters[:longestLogLine]) + "…"
		}
		return phrase.Printable(line)
	})
}

func exitLines(exits ...judge.Exit) (lines []string) {
	for _, e := range exits {
		if len(e.Log) == 0 {
			lines = append(lines, e.Summary+"; its log is empty")
			continue
		}
		lines = append(lines, e.Summary+"; its log ended with:")
		lines = append(lines, phrase.Each(logLines(e), func(line string) string { return "  | " + line })...)
	}
	return lines
}
