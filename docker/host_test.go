package docker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"ampsim/bynet"
)

const (
	// waitLimit ends a wait that has gone wrong. commandLimit allows for a first build.
	waitLimit    = time.Minute
	commandLimit = 4 * time.Minute
)

// host is a user's shell in the root of the clone. Exported variables last from one command to the next.
type host struct {
	*testing.T
	// project names all that the test makes in Docker.
	project, dir string
	env          []string
}

func needDocker(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("skipped under -short and -race: the nodes run in containers, which the race detector does not reach")
	}
	if said, err := exec.Command("sh", "-c", "docker version && { docker compose version || docker-compose version; }").CombinedOutput(); err != nil {
		if os.Getenv("REQUIRE_DOCKER") != "" {
			t.Fatalf("REQUIRE_DOCKER is set, but Docker and Compose do not work here:\n%s", said)
		}
		t.Skip("SKIPPED: the Compose cluster is not tested, as Docker with Compose is not available here")
	}
}

func newHost(t *testing.T) *host {
	needDocker(t)
	h := &host{T: t, project: "ampsim-test-" + strings.ToLower(rand.Text()[:8]), dir: t.TempDir()}
	h.env = append(
		slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "AMPSIM_") || strings.HasPrefix(v, "COMPOSE_") }),
		"PATH="+h.dir+":"+os.Getenv("PATH"), "TMPDIR="+h.dir, "COMPOSE_PROJECT_NAME="+h.project, "CLUSTER_IMAGE="+h.project,
		"AMPSIM_DIR="+filepath.Join(h.dir, "unused"), "AMPSIM_PATIENCE="+waitLimit.String(), "AMPSIM_FAILURE_TIMEOUT=2s")
	for i, port := range h.freePorts(DefaultCoordinators) {
		h.env = append(h.env, fmt.Sprintf("PE%d_PORT=%s", i, port))
	}
	t.Cleanup(h.cleanUp)
	// Listing the sources ties go test's cache to them: the test builds them, and does not import them.
	_ = filepath.WalkDir("..", func(_ string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
	h.sh(`CGO_ENABLED=0 go build -ldflags=-s -o "$TMPDIR" ./cmd/ampsim`)
	return h
}

func (h *host) cleanUp() {
	if h.Failed() {
		said, _ := h.command(context.Background(), "docker/cluster logs --no-color --tail 25; ampsim status").CombinedOutput()
		h.Logf("%s", said)
	}
	said, err := h.command(context.Background(), `
		docker rm --force --volumes "$CLUSTER_IMAGE-ci" || true
		if [ -e "docker/.secrets/$COMPOSE_PROJECT_NAME" ]; then COMPOSE_FILE= docker/cluster destroy || failed=1; fi
		if docker image inspect "$CLUSTER_IMAGE" >/dev/null; then docker image rm "$CLUSTER_IMAGE"; fi
		exit "${failed:-0}"`).CombinedOutput()
	if err != nil {
		h.Errorf("cleaning up: %v\n%s", err, said)
	}
}

func (h *host) check(err error) {
	if h.Helper(); err != nil {
		h.Fatal(err)
	}
}

func (h *host) freePorts(count int) (ports []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		h.check(err)
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func (h *host) command(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = "..", h.env, time.Second
	return cmd
}

// sh runs a script that must succeed, and returns its standard output.
func (h *host) sh(script string) string {
	h.Helper()
	ctx, cancel := context.WithTimeout(h.Context(), commandLimit)
	defer cancel()
	var stderr strings.Builder
	cmd := h.command(ctx, script+"\nenv -0 > \"$TMPDIR/env\"")
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		h.Fatalf("%s\n%v\n%s%s", script, err, stdout, &stderr)
	}
	env, err := os.ReadFile(filepath.Join(h.dir, "env"))
	h.check(err)
	h.env = strings.Split(strings.TrimSuffix(string(env), "\x00"), "\x00")
	return strings.TrimSpace(string(stdout))
}

// expect runs a script whose output must match a pattern.
func (h *host) expect(script, pattern string) {
	h.Helper()
	if said := h.sh(script); !regexp.MustCompile(pattern).MatchString(said) {
		h.Fatalf("%s\nprinted:\n%s\nwhich does not match %s", script, said, pattern)
	}
}

// manual returns the shell blocks of docs/docker.md, with this test's names and ports.
func (h *host) manual() (blocks []string) {
	page, err := os.ReadFile("../docs/docker.md")
	h.check(err)
	ours := strings.NewReplacer("ampsim-ci", h.project+"-ci", "ampsim:latest", h.project, "11025", "$PE0_PORT")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		blocks = append(blocks, ours.Replace(string(block[1])))
	}
	return blocks
}

// containers returns a shell expression for the named nodes' containers, or for all.
func containers(nodes ...string) string {
	const list = ` $(docker ps -aq --filter "label=com.docker.compose.project=$COMPOSE_PROJECT_NAME"`
	if nodes == nil {
		return list + ")"
	}
	var all strings.Builder
	for _, node := range nodes {
		all.WriteString(list + " --filter label=com.docker.compose.service=" + node + ")")
	}
	return all.String()
}

func (h *host) await(what string, holds func() bool) {
	h.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatal("gave up waiting until ", what)
		}
	}
	h.Log(time.Now().Format(time.TimeOnly), what)
}

// awaitStatus waits for a status that has a quorum and meets a condition.
func (h *host) awaitStatus(what string, holds func(bynet.ClusterStatus) bool) {
	h.Helper()
	h.await(what, func() bool {
		var status bynet.ClusterStatus
		said, err := h.command(h.Context(), "ampsim status --json").Output()
		return err == nil && json.Unmarshal(said, &status) == nil && status.Quorum && holds(status)
	})
}

// awaitDown waits until the named nodes are down and the others up, and returns the leader.
func (h *host) awaitDown(down ...string) (leader string) {
	h.Helper()
	h.awaitStatus(fmt.Sprint("the nodes that are down are ", down), func(status bynet.ClusterStatus) bool {
		for _, node := range status.Nodes {
			if want := map[bool]bynet.NodeState{true: bynet.Down, false: bynet.Up}[slices.Contains(down, node.Name)]; node.State != want {
				return false
			}
			if node.Leader {
				leader = node.Name
			}
		}
		return true
	})
	return leader
}
