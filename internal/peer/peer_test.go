package peer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"netrender/internal/testenv"
	"netrender/render"
)

// fake returns a command that runs script with net-convert's arguments. The
// input is "$2" and the output folder "$6".
func fake(t *testing.T, script string) Command {
	t.Helper()
	testenv.NeedPrograms(t, "sh")
	path := filepath.Join(t.TempDir(), "convert")
	if err := os.WriteFile(path, []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	return Command("sh '" + path + "'")
}

func TestNetworkDataInYAMLBecomesJSONWithNames(t *testing.T) {
	command := fake(t, `mkdir "$6"; cp "$2" "$6/input"; out=$6; kind=$4; shift 6; echo "$kind $*" >"$out/args"; chmod 600 "$out/args"`)
	data := "links:\n- {id: '7', type: phy, mtu: 1400, ethernet_mac_address: '02:00:00:00:00:01'}\nnetworks:\n- {id: n, link: '7', type: ipv4_dhcp}\n"
	result, err := command.Convert(t.Context(), Job{Name: "metal.yaml", Data: []byte(data), Distro: "rhel:9", Backend: render.Sysconfig})
	if err != nil || result.Status != 0 || len(result.Files) != 2 {
		t.Fatalf("got %+v, %v", result, err)
	}
	args, input := result.Files[0], result.Files[1]
	if want := "network_data.json -D rhel -O sysconfig -m eth0,02:00:00:00:00:01\n"; string(args.Data) != want || args.Mode != 0o600 {
		t.Errorf("got %q with mode %o, want %q", args.Data, args.Mode, want)
	}
	want := `{"links":[{"id":"7","type":"phy","mtu":1400,"ethernet_mac_address":"02:00:00:00:00:01"}],"networks":[{"id":"n","link":"7","type":"ipv4_dhcp"}]}`
	if string(input.Data) != want {
		t.Errorf("input is %s", input.Data)
	}
}

func TestFailureIsAResult(t *testing.T) {
	result, err := fake(t, `echo Traceback >&2; echo "KeyError in $2" >&2; exit 1`).Convert(t.Context(), Job{Name: "a.yaml"})
	if err != nil || result.Status != 1 || result.Reason() != "KeyError in a.yaml" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestMissingProgramIsAnError(t *testing.T) {
	testenv.NeedPrograms(t, "sh")
	_, err := Command("/no/such/program devel").Convert(t.Context(), Job{})
	if err == nil || !strings.HasPrefix(err.Error(), "cannot run program devel") {
		t.Errorf("got %v", err)
	}
}
