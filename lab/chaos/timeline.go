package chaos

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// timeline is the faults, the cluster's events and the clients' history, in one order.
type timeline struct {
	mu    sync.Mutex
	lines bytes.Buffer
}

func (t *timeline) note(who, format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = json.NewEncoder(&t.lines).Encode(struct {
		Time string `json:"time"`
		Who  string `json:"who"`
		What string `json:"what"`
	}{time.Now().Format("2006-01-02T15:04:05.000Z07:00"), who, fmt.Sprintf(format, args...)})
}

func (t *timeline) save(dir string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return os.WriteFile(filepath.Join(dir, "timeline.jsonl"), t.lines.Bytes(), 0o600)
}
