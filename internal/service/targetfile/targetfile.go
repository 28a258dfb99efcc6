// Package targetfile parses and checks a target file.
package targetfile

import "seckillctl/internal/service/target"

// File is never changed after Load.
type File = target.File

// Load reads and checks a target file. It opens no connection. Load may go to loopback and to allowedHosts.
func Load(path string, allowedHosts []string) (*File, error) {
	return target.LoadFile(path, allowedHosts)
}
