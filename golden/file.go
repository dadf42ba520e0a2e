package golden

import (
	"fmt"
	"io"
	"os"
)

// openFile opens a regular file, or a symlink to one. Opening a FIFO would wait
// for a writer for ever.
func openFile(path string) (*os.File, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s leads to a folder, and links to folders are not followed; remove it, or list it in %s", path, ignoreFile)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; remove it, or list it in %s", path, ignoreFile)
	}
	return os.Open(path)
}

func readFile(path string) ([]byte, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	return io.ReadAll(file)
}
