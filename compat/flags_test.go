package compat

import (
	"regexp"
	"strings"
	"testing"
)

func TestCommandsAndFlagsOfRelease1AreKept(t *testing.T) {
	t.Parallel()
	present := facts{}
	describeCommand(t, present, "seckillctl")
	wantAllOf(t, "testdata/flags.txt", present)
}

var (
	// The shorthand, the name, the name of the value and the usage text, as pflag lays them out.
	flagLine = regexp.MustCompile(`^  (?:(-\w), |    )(--[\w-]+)(?:\[=\S*\])?( \S.*?)?  +(.*)$`)
	// pflag adds this to the usage text, unless the default is the zero value. A default in words, such as
	// "(default one each)", is part of the usage text and may be reworded.
	flagDefault = regexp.MustCompile(`\(default (".*"|\[.*\]|-?\d\S*|true)\)$`)
)

// describeCommand reads the help of a command, and of each command below it.
func describeCommand(t *testing.T, into facts, name string) {
	t.Helper()
	into[name] = "command"
	help := string(run(t, exitPass, append(strings.Fields(name)[1:], "--help")...))
	// A usage text may go on in further lines, which are indented more than any flag.
	help = regexp.MustCompile(`\n {8,}`).ReplaceAllString(help, " ")
	var section string
	for line := range strings.SplitSeq(help, "\n") {
		switch flag := flagLine.FindStringSubmatch(line); {
		case !strings.HasPrefix(line, " "):
			section = line
		case strings.HasSuffix(section, "Commands:"):
			describeCommand(t, into, name+" "+strings.Fields(line)[0])
		case strings.HasSuffix(section, "Flags:") && flag == nil:
			t.Fatalf("cannot read this flag of %s: %s", name, line)
		case strings.HasSuffix(section, "Flags:"):
			shorthand, subject, takesValue, usage := flag[1], name+" "+flag[2], flag[3] != "", flag[4]
			fact := map[bool]string{true: "takes a value", false: "switch"}[takesValue]
			if value := flagDefault.FindStringSubmatch(usage); value != nil {
				fact += ", default " + value[1]
			}
			if into[subject] = fact; shorthand != "" {
				into[name+" "+shorthand] = "short for " + flag[2]
			}
		}
	}
}
