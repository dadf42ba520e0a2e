package diag

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSortedFollowsTheInputAndDropsRepeats(t *testing.T) {
	file := NewFile("net.yaml", nil)
	late := Errorf(Pos{file, 10, 1}, "late")
	var got []string
	for _, d := range (List{Notef(Pos{}, "nowhere"), late, Warnf(Pos{file, 9, 3}, "early"), late}).Sorted() {
		got = append(got, d.String())
	}
	want := []string{"net.yaml:9:3: warning: early", "net.yaml:10:1: error: late", "note: nowhere"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestErr(t *testing.T) {
	list := List{Warnf(Pos{}, "odd")}
	if err := list.Err(); err != nil {
		t.Errorf("a warning is no error, got %v", err)
	}
	list.Add(Errorf(Pos{}, "bad"))
	failure, ok := errors.AsType[*Failure](list.Err())
	if !ok || failure.Error() != "bad" || len(failure.Diagnostics) != 2 {
		t.Errorf("got %#v", failure)
	}
}

func TestJSON(t *testing.T) {
	d := Warnf(Pos{NewFile("f", nil), 2, 3}, "lost").Advise("use %s", "x")
	d.Setting = "mtu"
	got, err := json.Marshal(d)
	want := `{"severity":"warning","file":"f","line":2,"column":3,"message":"lost","advice":"use x","setting":"mtu"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
