//go:build !linux

package lease

import (
	"context"
	"errors"

	"netrender/internal/kernel"
)

func request(context.Context, *kernel.Link) (*Lease, error) {
	return nil, errors.New("taking a DHCP lease needs Linux")
}
