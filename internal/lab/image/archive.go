package image

import (
	"fmt"
	"os"
	"path/filepath"
)

// RootArchive returns the path of a tar archive of the guest's Debian system.
// It builds nothing.
func (c *Cache) RootArchive() (string, error) {
	archive := filepath.Join(c.dir, "base-"+recipeKey("recipe/base.sh"), "root.tar")
	if _, err := os.Stat(archive); err != nil {
		return "", fmt.Errorf(`the lab's guest is not in the cache; run "netrender lab build": %w`, err)
	}
	return archive, nil
}
