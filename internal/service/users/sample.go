package users

import (
	"regexp"
	"slices"

	"seckillctl/internal/service/internal/csvrows"
)

const fewestSampled, mostSampled = 3, 200

// sample is some values of one column. It tells buyers from the titles and totals around them.
type sample []string

// samples has one for each column, taken away from both ends of the file.
func (l layout) samples(text []byte) []sample {
	rows := csvrows.First(text, l.separator, mostSampled)
	rows = rows[l.skip:max(len(rows)-1, l.skip)]
	samples := make([]sample, len(l.names))
	for _, row := range rows[min(maxTitleRows, len(rows)/2):] {
		for i, value := range append(row, make([]string, len(samples))...)[:len(samples)] {
			samples[i] = append(samples[i], value)
		}
	}
	return samples
}

// excludes reports whether the value lacks something that all sampled values have.
// A value without a digit passes if it has the usual length, since a random token may have none.
func (s sample) excludes(value string) bool {
	lacks := func(has func(string) bool) bool { return len(s) >= fewestSampled && every(s, has) && !has(value) }
	oddLength := every(s, func(v string) bool { return len(v) < len(value) }) ||
		every(s, func(v string) bool { return len(v) > len(value) })
	return lacks(onlyDigits) || lacks(oneASCIIWord) || lacks(someDigit) && oddLength
}

var (
	onlyDigits   = regexp.MustCompile(`^[0-9]*$`).MatchString
	someDigit    = regexp.MustCompile(`[0-9]`).MatchString
	oneASCIIWord = regexp.MustCompile(`^[^ [:^ascii:]]*$`).MatchString
)

func every(values []string, has func(string) bool) bool {
	return !slices.ContainsFunc(values, func(value string) bool { return !has(value) })
}
