package secret

import "testing"

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		`  password: "open sesame"`:              `  password: ********`,
		`{"auth": {"password": "x", "a": 1}}`:    `{"auth": {"password": ********`,
		`client-key-password: x`:                 `client-key-password: ********`,
		"psk=open sesame":                        "psk=********",
		"-PASS hunter2":                          "-PASS ********",
		"-PASS=hunter2":                          "-PASS=********",
		"WPA_PSK='x'":                            "WPA_PSK=********",
		"    wpa-psk open sesame":                "    wpa-psk ********",
		"password: |\n  one\n\n  two\nmtu: 1500": "password: ********\n  ********\n\n  ********\nmtu: 1500",
		"keys:\n  private: x\nport: 1":           "keys:\n  ********\nport: 1",
		"key-management: psk":                    "key-management: psk",
		"ad_user_port_key=10":                    "ad_user_port_key=10",
		"macaddress: 02:00:5e:10:00:0a":          "macaddress: 02:00:5e:10:00:0a",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}
