package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
)

// createFolder makes the folder of a command's run, comparison or search, which is the latest from then on, even if
// the command never gets to write a report. inside names the runs that a comparison will hold.
func createFolder(cmd *cobra.Command, out, name string, inside ...string) (runfolder.Folder, error) {
	folder, err := runfolder.Create(out, name, inside...)
	if err != nil || out == "" {
		return folder, err
	}
	if err := folder.ReplaceLatest(); err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s still stands for an older run (%v), so name %s in report and audit.\n",
			runfolder.Latest, err, folder.Dir)
	}
	return folder, nil
}

// chosenRun is the folder that the user named, or else the latest, whose name is then shown.
func chosenRun(cmd *cobra.Command, args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	if name := runfolder.LatestName(); name != runfolder.Latest {
		fmt.Fprintf(cmd.ErrOrStderr(), "Using the latest run that was started from this folder: %s\n", name)
	}
	return runfolder.Latest
}
