package docker

import (
	"slices"
	"testing"

	"ampsim/bynet"
)

// exampleRows matches the count of the rows that examples/fastload loads.
const exampleRows = `(?m)^\W+4\W+$`

func TestClusters(t *testing.T) {
	h := newHost(t)
	manual := h.manual()
	if len(manual) != 4 {
		t.Fatalf("docs/docker.md has %d blocks of commands, and this test runs 4", len(manual))
	}
	up, faults, resize, oneContainer := manual[0], manual[1], manual[2], manual[3]

	h.expect(up, exampleRows)
	h.expect(`echo "$AMPSIM_ADDR"`, `^(127\.0\.0\.1:\d+,?){3}$`)
	h.expect(`ls -ld "$(dirname "$AMPSIM_SECRET_FILE")"`, `^drwx------`)
	h.expect(`docker inspect "$CLUSTER_IMAGE"`+containers()+` | grep -c -F -f "$AMPSIM_SECRET_FILE" || true`, `^0$`)
	h.expect(`docker inspect --format '{{.Config.User}}'`+containers(), `^(65532:65532\n?){7}$`)

	h.loadThroughFaults()

	h.expect(faults, `pe0 .* down`)
	h.awaitDown()
	h.await("every container is healthy", func() bool {
		return h.sh(`docker inspect --format '{{.State.Health.Status}}'`+containers()+" | sort -u") == "healthy"
	})
	// Docker would follow a SIGTERM that is not heeded with SIGKILL, and exit code 137.
	h.sh("docker stop" + containers())
	h.expect(`docker inspect --format '{{.State.ExitCode}}'`+containers(), `^(0\n?){7}$`)

	h.expect(resize, `(?m)^amp7$`)
	h.expect(`docker volume ls -q --filter "label=com.docker.compose.project=$COMPOSE_PROJECT_NAME"; ls "$AMPSIM_SECRET_FILE" || true`, `^$`)

	h.expect(oneContainer, exampleRows)
	h.sh(`docker exec "$CLUSTER_IMAGE-ci" ampsim health; docker stop "$CLUSTER_IMAGE-ci"`)
	h.expect(`docker inspect --format '{{.State.ExitCode}}' "$CLUSTER_IMAGE-ci"`, `^0$`)
	h.expect(`docker start "$CLUSTER_IMAGE-ci"; ampsim sql 'SELECT COUNT(*) FROM shop.orders'`, exampleRows)
}

func (h *host) loadThroughFaults() {
	records, want := orders()
	input := slices.Collect(slices.Chunk(records, partRecords))
	calm := h.startLoad("shop.calm", "NO FALLBACK")
	for _, part := range input {
		calm.parts <- part
	}
	undisturbed := calm.finish()
	want.errors = undisturbed.errors
	calm.compare(undisturbed, want)

	loads := []*load{h.startLoad("shop.one_copy", "NO FALLBACK"), h.startLoad("shop.two_copies", "FALLBACK")}
	fed := 0
	feed := func() {
		for _, l := range loads {
			l.parts <- input[fed]
		}
		fed++
	}
	// Each fault finds both jobs with some records durable and more to come, which are sent while it lasts.
	midLoad := func() {
		h.awaitStatus("both loads have a checkpoint in the last part fed", func(status bynet.ClusterStatus) bool {
			behind := func(job bynet.JobStatus) bool { return job.CheckpointRecords <= int64((fed-1)*partRecords) }
			return len(status.Jobs) == len(loads) && !slices.ContainsFunc(status.Jobs, behind)
		})
	}
	fault := func(do, undo string, down ...string) {
		h.sh(do)
		feed()
		h.awaitDown(down...)
		h.sh(undo)
		h.awaitDown()
		midLoad()
	}
	feed()
	midLoad()
	fault("docker kill"+containers("amp1"), "docker start"+containers("amp1"), "amp1")

	// Docker gives out the lowest free address, so starting the highest first makes the two swap.
	leader := h.awaitDown()
	fault(`pair=$(docker inspect --format '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}} {{.Id}}'`+containers(leader, "amp0")+` | sort -r | cut -d' ' -f2)
		export pair; docker kill $pair`, `for container in $pair; do docker start $container; done`, leader, "amp0")

	link := ` "${COMPOSE_PROJECT_NAME}_default"` + containers("amp3")
	fault("docker network disconnect"+link, "docker network connect"+link, "amp3")
	fault("ampsim node kill amp2", "ampsim node start amp2", "amp2")

	for _, l := range loads {
		l.compare(l.finish(), undisturbed)
	}
	h.sh("ampsim verify")
}
