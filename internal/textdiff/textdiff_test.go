package textdiff

import "testing"

func TestUnified(t *testing.T) {
	for _, tt := range []struct{ before, after, want string }{
		{"a\n", "a\n", ""},
		{"psk=one\na\n", "psk=one\nb\n", "--- old\n+++ new\n@@ -1,2 +1,2 @@\n psk=********\n-a\n+b\n"},
		{"psk=one\n", "psk=two\n", "--- old\n+++ new\n(a secret differs)\n"},
	} {
		if got := Unified("old", "new", tt.before, tt.after); got != tt.want {
			t.Errorf("from %q to %q: got %q, want %q", tt.before, tt.after, got, tt.want)
		}
	}
}
