package local

import (
	"context"
	"errors"
	"fmt"
	"os"

	"ampsim/bynet"
)

// Health returns nil if the folder holds nodes, and every one of them serves.
func (f Folder) Health(ctx context.Context, network bynet.Network) error {
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return err
	}
	var findings []error
	for _, entry := range entries {
		node := f.process(entry.Name())
		for _, address := range resolve(node.path(addressFile)) {
			findings = append(findings, node.health(ctx, network, address))
		}
	}
	if findings == nil {
		return fmt.Errorf("no node has started in %s", f)
	}
	return errors.Join(findings...)
}

func (p process) health(ctx context.Context, network bynet.Network, address string) error {
	if p.pid() == 0 {
		return fmt.Errorf("%s is not running", p.name) // and its last port may be another program's by now
	}
	switch id, err := bynet.Identify.CallOnce(ctx, network, bynet.Place{Address: address}, bynet.Probe, bynet.None{}); {
	case err != nil:
		return fmt.Errorf("%s does not answer: %w", p.name, err)
	case id.Disk == "":
		return fmt.Errorf("%s is killed, until `ampsim node start %[1]s`", p.name)
	case !id.Serving:
		return fmt.Errorf("%s is not serving yet", p.name)
	}
	return nil
}
