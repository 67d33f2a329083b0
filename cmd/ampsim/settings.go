package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"ampsim/internal/record"
	"ampsim/lab/local"
)

const (
	settingsFile   = "ampsim.yaml"
	variablePrefix = "AMPSIM_"
)

// settings holds every setting. Each is declared once, as a flag, which parses it whatever its source.
type settings struct {
	flags *pflag.FlagSet

	dir, secret, secretFile string
	addr                    []string
	patience, idleStop      time.Duration

	failureTimeout time.Duration
	http, publish  string
	logJSON        bool

	amps, coordinators, port int
	ampSpeed, diskReserve    int64
	queryMemory              int64
	strict, defaultFallback  bool
	centuryBreak, loadSlots  int
	latin                    bool
	name, listen, advertise  string
	join, pathMap            []string
	charset                  record.Charset
	logCommands              bool
}

// The settings that commands take as flags. The secret is never one, since command lines are public.
var (
	clientFlags      = []string{"dir", "addr", "secret-file", "patience", "failure-timeout"}
	everyNodeFlags   = []string{"failure-timeout", "http", "log-format"}
	nodeFlags        = append([]string{"dir", "secret-file", "name", "listen", "advertise", "join"}, everyNodeFlags...)
	ampFlags         = []string{"amp-speed", "disk-reserve", "query-memory"}
	coordinatorFlags = []string{"strict", "century-break", "default-charset", "default-fallback", "load-slots"}
)

func newSettings() *settings {
	s := &settings{flags: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	f := s.flags
	f.StringVar(&s.dir, "dir", "", "the cluster's `folder` (default: ampsim in the user's state folder)")
	f.StringSliceVar(&s.addr, "addr", nil, "a coordinator's `host:port`; with it, no cluster is started")
	f.StringVar(&s.secret, "secret", "", "the cluster's secret")
	f.StringVar(&s.secretFile, "secret-file", "", "a `file` that holds the cluster's secret")
	f.Var(parsed(&s.patience, "5m", duration), "patience", "how long work waits for a node to come back (a `duration`)")
	f.Var(parsed(&s.idleStop, "5m", duration), "idle-stop", "the idle `duration` after which a cluster that a client started stops")

	f.Var(parsed(&s.failureTimeout, "5s", duration), "failure-timeout", "the `duration` for which a silent node is waited for, before it counts as down")
	f.Var(parsed(&s.http, "", listenAddress), "http", "the `host:port` at which a node serves /metrics and its health; under up, pe0's, and the next nodes take the next ports")
	f.Var(parsed(&s.logJSON, "text", either("text", "json")), "log-format", "the `format` of a node's log: text or json")

	f.Var(parsed(&s.amps, fmt.Sprint(local.DefaultAMPs), between(1, local.MaxAMPs)), "amps", "the `number` of AMPs in a new cluster")
	f.Var(parsed(&s.coordinators, "1", coordinatorCount), "coordinators", "the `number` of coordinators in a new cluster: 1, 3 or 5")
	f.Var(parsed(&s.port, "0", between(0, 65535)), "port", "pe0's `port`, which the other coordinators' follow; 0, the default, takes free ones")
	f.Var(parsed(&s.publish, "", listenAddress), "publish", "a `host:port` at which pe0 also serves clients from beyond this machine or container")
	f.Var(parsed(&s.ampSpeed, "0", size), "amp-speed", "the `size` that each AMP's simulated disk writes in a second, such as 4MB; 0 for no limit")
	f.Var(parsed(&s.diskReserve, "256MB", size), "disk-reserve", "the free `size` below which an AMP takes no more rows")
	f.Var(parsed(&s.queryMemory, "256MB", size), "query-memory", "the `size` that one statement may hold in memory on each AMP, past which it spills to disk")
	f.BoolVar(&s.strict, "strict", false, "refuse unknown users and databases, and do not make them on the spot")
	f.Var(parsed(&s.centuryBreak, "0", between(0, 100)), "century-break", "two-digit years below this `number` are 20yy, the rest 19yy")
	f.Var(parsed(&s.latin, "unicode", either("unicode", "latin")), "default-charset", "the character `set` of columns that name none: unicode or latin")
	f.BoolVar(&s.defaultFallback, "default-fallback", false, "make tables FALLBACK unless they say otherwise")
	f.Var(parsed(&s.loadSlots, "15", between(0, 15)), "load-slots", "the `number` of loads that may run at once")

	f.StringVar(&s.name, "name", "", "the node's `name`: pe0, pe1 … for coordinators; amp0, amp1 … for AMPs")
	f.StringVar(&s.listen, "listen", "127.0.0.1:0", "the `host:port` to listen on")
	f.StringVar(&s.advertise, "advertise", "", "the `host:port` at which others reach this node (default: the one it listens on)")
	f.StringSliceVar(&s.join, "join", nil, "another node's `host:port`, or a file that holds it")

	f.Var(parsed(&s.charset, "UTF8", record.ParseCharset), "charset", "the session character `set` of scripts that name none")
	f.StringSliceVar(&s.pathMap, "path-map", nil, "`from=to` replaces the start of paths in scripts")
	f.Var(parsed(&s.logCommands, "run", either("run", "log")), "os-commands", "whether to run a script's OS commands, or only log them")
	return s
}

// command gives cmd the named settings as flags, and has it load the rest before it runs.
func (s *settings) command(cmd *cobra.Command, flags ...[]string) *cobra.Command {
	for _, name := range slices.Concat(flags...) {
		cmd.Flags().AddFlag(s.flags.Lookup(name))
	}
	cmd.PreRunE = func(*cobra.Command, []string) error { return s.load() }
	return cmd
}

// load fills each setting that no flag gave from its variable, or else from the file.
func (s *settings) load() error {
	v := viper.New()
	v.SetConfigFile(settingsFile) // a search would also accept the binary, which is named ampsim
	if err := v.ReadInConfig(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", settingsFile, err)
	}
	if err := s.refuseUnknown(v.AllKeys()); err != nil {
		return err
	}
	for _, name := range s.names() {
		flag := s.flags.Lookup(name)
		v.MustBindEnv(flag.Name, variableOf(flag.Name))
		if flag.Changed || !v.IsSet(flag.Name) {
			continue
		}
		if err := assign(flag, v); err != nil {
			source := variableOf(flag.Name)
			if os.Getenv(source) == "" {
				source = flag.Name + " in " + settingsFile
			}
			return fmt.Errorf("invalid value %q for %s: %w", fmt.Sprint(v.Get(flag.Name)), source, err)
		}
	}
	return nil
}

func assign(flag *pflag.Flag, v *viper.Viper) error {
	flag.Changed = true
	if _, isList := v.Get(flag.Name).([]any); !isList {
		return flag.Value.Set(v.GetString(flag.Name))
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.Replace(v.GetStringSlice(flag.Name))
	}
	return errors.New("it takes one value, not a list")
}

func (s *settings) names() (names []string) {
	s.flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// refuseUnknown fails on a key of the file, or a variable, that is no setting, so that a slip is not silent.
func (s *settings) refuseUnknown(keys []string) error {
	names := s.names()
	for _, key := range keys {
		if !slices.Contains(names, key) {
			return fmt.Errorf("%s has the unknown key %q; the settings are %s", settingsFile, key, strings.Join(names, ", "))
		}
	}
	for i, name := range names {
		names[i] = variableOf(name)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, variablePrefix) && !slices.Contains(names, name) {
			return fmt.Errorf("%s is not a setting; the settings are %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func variableOf(setting string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

// given reports whether a setting has come from anywhere but its default.
func (s *settings) given(name string) bool { return s.flags.Changed(name) }

// variables returns the named settings, for the environment of a child.
func (s *settings) variables(names ...[]string) (env []string) {
	for _, name := range slices.Concat(names...) {
		env = append(env, variableOf(name)+"="+s.flags.Lookup(name).Value.String())
	}
	return env
}
