package main

import (
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"ampsim/lab/local"
)

// value is a flag that is checked as it is parsed, and remembers its spelling.
type value[T any] struct {
	target *T
	text   string
	parse  func(string) (T, error)
}

func parsed[T any](target *T, byDefault string, parse func(string) (T, error)) pflag.Value {
	v := &value[T]{target: target, parse: parse}
	if err := v.Set(byDefault); err != nil {
		panic(err)
	}
	return v
}

func (v *value[T]) Set(text string) (err error) {
	v.text = text
	*v.target, err = v.parse(text)
	return err
}

func (v *value[T]) String() string { return v.text }
func (v *value[T]) Type() string   { return "value" }

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("use a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

// either parses a choice of two words, of which the second means true.
func either(no, yes string) func(string) (bool, error) {
	return func(text string) (bool, error) {
		if !strings.EqualFold(text, no) && !strings.EqualFold(text, yes) {
			return false, fmt.Errorf("use %s or %s", no, yes)
		}
		return strings.EqualFold(text, yes), nil
	}
}

func size(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64 {
		return 0, errors.New("use a size such as 500KB or 4MB")
	}
	return int64(bytes), nil
}

func duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("use a positive duration such as 30s or 5m")
	}
	return d, nil
}

func coordinatorCount(text string) (int, error) {
	if n, err := strconv.Atoi(text); err == nil && slices.Contains(local.CoordinatorCounts, n) {
		return n, nil
	}
	return 0, errors.New("use 1, 3 or 5")
}

// listenAddress parses a host:port, or nothing.
func listenAddress(text string) (string, error) {
	_, port, _ := net.SplitHostPort(text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil && text != "" {
		return "", errors.New("use a host and port such as 127.0.0.1:9100")
	}
	return text, nil
}
