package lease

import (
	"context"
	"errors"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4/nclient4"

	"netrender/internal/kernel"
)

// A NIC often loses the first packet after its carrier comes, so the first
// repeat is far sooner than RFC 2131's four seconds. Each wait is twice the last.
const (
	firstWait = 250 * time.Millisecond
	sends     = 5
)

// request runs one exchange. It sends no client identifier: a server then goes
// by the MAC, and gives the back end this address whichever identifier that sends.
func request(ctx context.Context, nic *kernel.Link) (*Lease, error) {
	client, err := nclient4.New(nic.Name, nclient4.WithTimeout(firstWait), nclient4.WithRetry(sends))
	if err != nil {
		return nil, err
	}
	// Closing a packet socket waits for the kernel's RCU, for tens of milliseconds.
	defer func() { go client.Close() }() //nolint:errcheck // nothing is left to send
	granted, err := client.Request(ctx, wantedOptions())
	if errors.Is(err, nclient4.ErrNoResponse) {
		return nil, errNoAnswer
	} else if err != nil {
		return nil, err
	}
	return fromAck(nic, granted.ACK)
}
