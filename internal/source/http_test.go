package source

import (
	"net/url"
	"testing"
)

func TestOnlyLinkLocalAddressesAvoidProxies(t *testing.T) {
	wellKnown := WellKnownURLs("eth0")
	for text, want := range map[string]bool{wellKnown[0]: true, wellKnown[1]: true, "http://192.0.2.1": false, "http://seed.example": false} {
		if u, err := url.Parse(text); err != nil || isLinkLocal(u) != want {
			t.Errorf("%s: got %v, want link-local %v", text, err, want)
		}
	}
}
