// Package textdiff shows people how two texts differ.
package textdiff

import (
	"github.com/aymanbagabas/go-udiff"

	"netrender/internal/secret"
)

// Unified returns a unified diff with secrets masked, or "" if the texts are the same.
func Unified(oldName, newName, oldText, newText string) string {
	if oldText == newText {
		return ""
	}
	if diff := udiff.Unified(oldName, newName, secret.Mask(oldText), secret.Mask(newText)); diff != "" {
		return diff
	}
	return "--- " + oldName + "\n+++ " + newName + "\n(a secret differs)\n"
}
