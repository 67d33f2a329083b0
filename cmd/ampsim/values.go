package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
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

func oneCoordinator(text string) (int, error) {
	if text != "1" {
		return 0, errors.New("a number of coordinators other than 1 is not supported by ampsim")
	}
	return 1, nil
}
