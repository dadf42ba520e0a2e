package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"netrender/model"
)

// addMACFlag gives cmd the repeatable flag --mac NAME,MAC.
func addMACFlag(cmd *cobra.Command, nics *[]model.NIC) {
	cmd.Flags().VarP((*macFlag)(nics), "mac", "m", "the machine has a NIC of this name and MAC (repeatable)")
}

type macFlag []model.NIC

func (f *macFlag) Type() string { return "NAME,MAC" }

func (f *macFlag) String() string {
	pairs := make([]string, len(*f))
	for i, nic := range *f {
		pairs[i] = nic.Name + "," + nic.MAC.String()
	}
	return strings.Join(pairs, " ")
}

func (f *macFlag) Set(value string) error {
	name, address, paired := strings.Cut(value, ",")
	if !paired {
		return errors.New("give a name and a MAC, such as eth0,52:54:00:12:34:56")
	}
	mac, err := model.ParseMAC(strings.TrimSpace(address))
	if err != nil {
		return err
	}
	if err := model.CheckName(name); err != nil {
		return err
	}
	nic := model.NIC{Name: name, MAC: mac}
	for _, earlier := range *f {
		if earlier != nic && (earlier.Name == name || earlier.MAC == mac) {
			return fmt.Errorf("it contradicts %s,%s", earlier.Name, earlier.MAC)
		}
	}
	*f = append(*f, nic)
	return nil
}
