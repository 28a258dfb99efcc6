package command

import (
	"fmt"
	"testing"

	"seckillctl/internal/platform/testenv"
)

func TestTheFileForACommandsLogIsCutBack(t *testing.T) {
	output, err := newFileOutput(4)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"0123456789", "more"} {
		fmt.Fprint(output.file, text)
		testenv.Eventually(t, "the cut", func() bool {
			info, err := output.file.Stat()
			return err == nil && info.Size() == 4
		})
	}
	if got := string(output.collect()); got != "0123" {
		t.Errorf("got %q", got)
	}
}
