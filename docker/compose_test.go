package docker

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"ampsim/lab/local"
)

func composeFile(t *testing.T, coordinators, amps int) string {
	var file strings.Builder
	if err := WriteCompose(&file, coordinators, amps); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestCommittedFileIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("compose.yaml")
	if err != nil || string(committed) != composeFile(t, DefaultCoordinators, local.DefaultAMPs) {
		t.Fatal("run: go run ./cmd/ampsim compose > docker/compose.yaml", err)
	}
}

func TestAnySize(t *testing.T) {
	for coordinators, amps := range map[int]int{1: 1, 5: local.MaxAMPs} {
		var file struct {
			Services map[string]struct{ Ports, Volumes []string }
			Volumes  map[string]struct{}
		}
		if err := yaml.Unmarshal([]byte(composeFile(t, coordinators, amps)), &file); err != nil {
			t.Fatal(err)
		}
		onLoopback := map[string]bool{}
		for name, node := range file.Services {
			if len(node.Volumes) != 1 || !strings.HasPrefix(node.Volumes[0], name+":") {
				t.Errorf("%s has the volumes %v", name, node.Volumes)
			}
			for _, port := range node.Ports {
				if onLoopback[port] = true; !strings.HasPrefix(port, "127.0.0.1:") {
					t.Errorf("%s publishes %s", name, port)
				}
			}
		}
		if nodes := coordinators + amps; len(file.Services) != nodes || len(onLoopback) != coordinators {
			t.Errorf("%d coordinators and %d AMPs: %d services, %d ports", coordinators, amps, len(file.Services), len(onLoopback))
		}
	}
}
