package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	sampleInterval = 25 * time.Millisecond
	clockTick      = 10 * time.Millisecond // Linux's USER_HZ
)

// A sample is the cost of one run. Memory is in bytes, and zero where it was not measured.
type sample struct {
	wall, cpu          time.Duration
	memory, largestAMP int64
}

// A cluster is ampsim's processes, which detach and so are not descendants of the benchmark.
type cluster struct {
	pids, amps []int
}

func timed(work func() error) (time.Duration, error) {
	began := time.Now()
	err := work()
	return time.Since(began), err
}

// measure charges work with every descendant of this process and of the cluster.
func measure(detached cluster, work func() error) (sample, error) {
	f := newFamily(detached.pids)
	var s sample
	var err error
	before := f.cpu()
	done := make(chan struct{})
	go func() {
		s.wall, err = timed(work)
		close(done)
	}()
	ticker := time.NewTicker(sampleInterval)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-ticker.C:
		case <-done:
			running = false
		}
		s.memory = max(s.memory, f.memory())
	}
	s.cpu = f.cpu() - before
	s.largestAMP = largest(detached.amps, "VmHWM")
	return s, err
}

// A family remembers, for each process seen, whether it is watched, so that a sample reads few files.
type family map[int]bool

func newFamily(roots []int) family {
	f := family{os.Getpid(): true}
	for _, pid := range roots {
		f[pid] = true
	}
	return f
}

func (f family) has(pid int) bool {
	member, known := f[pid]
	if !known {
		parent := int(statFields(pid, 4, 4))
		member = parent != 0 && f.has(parent)
		f[pid] = member
	}
	return member
}

// members leaves out the benchmark itself.
func (f family) members() []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != os.Getpid() && f.has(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// cpu includes members that have ended: the kernel adds their time to the parent that waited for them.
func (f family) cpu() time.Duration {
	var ended syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &ended) // fails only on bad arguments
	total := time.Duration(ended.Utime.Nano() + ended.Stime.Nano())
	for _, pid := range f.members() {
		total += time.Duration(statFields(pid, 14, 17)) * clockTick
	}
	return total
}

// memory counts mapped files and shared memory once, as members mostly map the same ones.
// PSS would be exact, but reading it walks the page tables and slows the contender down.
func (f family) memory() int64 {
	var own, shared int64
	for _, pid := range f.members() {
		status := readProc(pid, "status")
		own += statusBytes(status, "RssAnon")
		shared = max(shared, statusBytes(status, "RssFile")+statusBytes(status, "RssShmem"))
	}
	return own + shared
}

// largest returns the highest value of one line of /proc/PID/status.
func largest(pids []int, key string) int64 {
	return slices.Max(append(each(pids, func(pid int) int64 { return statusBytes(readProc(pid, "status"), key) }), 0))
}

// readProc returns nothing for a process that has ended.
func readProc(pid int, name string) []byte {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return text
}

// statFields sums fields first to last of /proc/PID/stat, numbered as in proc(5).
func statFields(pid, first, last int) (sum int64) {
	const firstAfterName = 3
	stat := readProc(pid, "stat")
	for i, field := range strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) {
		if number := i + firstAfterName; first <= number && number <= last {
			n, _ := strconv.ParseInt(field, 10, 64)
			sum += n
		}
	}
	return sum
}

func statusBytes(status []byte, key string) int64 {
	var kilobytes int64
	_, rest, _ := bytes.Cut(status, []byte("\n"+key+":"))
	_, _ = fmt.Sscan(string(rest), &kilobytes)
	return kilobytes << 10
}
