package starter

import (
	"fmt"
	"strings"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/probe"
)

func TestContactsGetAWarning(t *testing.T) {
	for name, c := range map[string]struct{ head, usual, rare, want string }{
		"either side":    {"", "bumpL:0 bumpR:0", "bumpL:1 bumpR:0", "bumpL_or_bumpR_warning: bumpL or bumpR;"},
		"active low":     {"", "Touch:1", "Touch:0", "Touch_warning: Touch == 0;"},
		"never pressed":  {"", "bump:1 cliff:0", "bump:1 cliff:0", "cliff_warning: cliff;bump_warning: bump == 0;"},
		"only an event":  {"", "", "contact:1", "contact_warning: contact;"},
		"an odd name":    {"ir,bump's #1\n", "0", "1", `bump's #1_warning: sensor("bump's #1");`},
		"not a flag":     {"", "cliff_signal:900 led:0", "cliff_signal:3 led:1", ""},
		"a range finder": {"", "light_bump_left:0", "light_bump_left:1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			log, format := c.head, "ir:%d %s\n"
			if c.head != "" {
				format = "%d,%s\n"
			}
			for i := range 100 {
				fields := c.usual
				if i%20 == 9 {
					fields = c.rare
				}
				log += fmt.Sprintf(format, i%7, fields)
			}
			text, _, err := ForLog("log", strings.NewReader(log))
			if err != nil {
				t.Fatal(err)
			}
			cfg, got := uncommented(t, text), ""
			for _, w := range cfg.Warnings {
				got += w.Name + ": " + w.Of + ";"
			}
			if n := len(cfg.Warnings); got != c.want || len(cfg.Questions) != 1+2*n || len(cfg.Control.Reflexes) != n {
				t.Errorf("got %s from\n%s", got, text)
			}
		})
	}
}

// uncommented loads a starter config with its reflex turned on.
func uncommented(t *testing.T, text []byte) *config.Config {
	t.Helper()
	edited, reflex, found := strings.Cut(string(text), "# control:")
	if found {
		edited += "control:" + strings.ReplaceAll(reflex, "\n# ", "\n")
	}
	cfg, err := config.Parse("starter", []byte(edited))
	if err != nil {
		t.Fatalf("%v\n%s", err, edited)
	}
	return cfg
}

func TestASwitchPrintedOnlyWhenItChangesRestsWhereItStays(t *testing.T) {
	for _, c := range []struct{ pressed, released, want string }{{"1", "0", "bump"}, {"0", "1", "bump == 0"}} {
		var log string
		for i := range 200 {
			log += fmt.Sprintf("ir:%d%s\n", i%7, map[int]string{5: " bump:" + c.pressed, 8: " bump:" + c.released}[i%40])
		}
		if cfg, _, _ := replay(t, log); cfg.Warnings[0].Of != c.want {
			t.Errorf("got %s, want %s", cfg.Warnings[0].Of, c.want)
		}
	}
}

func TestACreatesReflexLoads(t *testing.T) {
	text := Write(&probe.Report{
		Source: sensors.Options{Format: sensors.Create, Period: create.Period},
		Fields: []probe.Field{{Name: "bump_left", Max: 1, Trusted: true, Flag: true}, {Name: "current"}},
	})
	if cfg := uncommented(t, text); len(cfg.Control.Reflexes) != 1 {
		t.Errorf("%s", text)
	}
}
