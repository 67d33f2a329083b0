// Package docker writes the Compose file of a cluster. Its folder also holds the image, and the
// script that builds and runs them.
package docker

import (
	_ "embed"
	"fmt"
	"io"
	"strings"
	"text/template"

	"ampsim/bynet"
)

// DefaultCoordinators is the fewest that survive the death of one.
const DefaultCoordinators = 3

// port is where each node listens in its container, and the first of the ports published on the host.
const port = 1025

//go:embed compose.tmpl
var composeTemplate string

type service struct {
	Name string
	// Published is a coordinator's port on the host, unless its variable gives another.
	Published int
}

// Address is a name, since a container's IP address may change when it restarts.
func (s service) Address() string { return fmt.Sprintf("%s:%d", s.Name, port) }

// WriteCompose writes the file for a cluster of the given size.
func WriteCompose(to io.Writer, coordinators, amps int) error {
	cluster := struct {
		Port                      int
		Coordinators, AMPs, Nodes []service
	}{Port: port}
	for i := range coordinators {
		cluster.Nodes = append(cluster.Nodes, service{Name: bynet.CoordinatorName(i), Published: port + i})
	}
	for i := range amps {
		cluster.Nodes = append(cluster.Nodes, service{Name: bynet.AMPName(i)})
	}
	cluster.Coordinators, cluster.AMPs = cluster.Nodes[:coordinators], cluster.Nodes[coordinators:]
	file, err := template.New("compose").Funcs(template.FuncMap{"upper": strings.ToUpper}).Parse(composeTemplate)
	if err != nil {
		return err
	}
	return file.Execute(to, cluster)
}
