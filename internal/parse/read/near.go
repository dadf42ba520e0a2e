package read

import "strings"

// maxWord is longer than any key or link name worth comparing.
const maxWord = 40

// Nearest returns the known word that word is most likely a slip for, or "".
// Case, dashes and underscores count for nothing. Beyond those, a word of three
// to seven letters may be one edit away, and a longer one two.
func Nearest(word string, known []string) string {
	if len(word) > maxWord {
		return ""
	}
	word = fold(word)
	best, least := "", 3
	for _, candidate := range known {
		folded := fold(candidate)
		allowed := 0
		if longer := max(len(word), len(folded)); longer > 7 {
			allowed = 2
		} else if longer > 2 {
			allowed = 1
		}
		if len(folded) > maxWord || len(word)-len(folded) > allowed || len(folded)-len(word) > allowed {
			continue
		}
		if d := distance(word, folded); d <= allowed && d < least {
			best, least = candidate, d
		}
	}
	return best
}

func fold(word string) string {
	folded := make([]byte, 0, maxWord)
	for _, c := range []byte(strings.ToLower(word)) {
		if c != '-' && c != '_' && c != ' ' {
			folded = append(folded, c)
		}
	}
	return string(folded)
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b, which is at most maxWord long.
func distance(a, b string) int {
	var rows [3][maxWord + 1]int
	older, last, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := last[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(last[j]+1, row[j-1]+1, replace)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
