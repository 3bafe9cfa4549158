package main_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/internal/testenv"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	noError(t, err)
	return string(text)
}

func codeBlocks(doc, language string) (code string) {
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(doc, -1) {
		code += block[1]
	}
	return code
}

// uncommented does to a starter config what the guide says, and drops the remarks at the ends of lines.
func uncommented(starter string) string {
	config, reflex, _ := strings.Cut(starter, "# control:")
	reflex = strings.NewReplacer("\n# ", "\n", "send: stop", "send: veer").Replace(reflex)
	return config + "control:" + regexp.MustCompile(` +#.*`).ReplaceAllString(reflex, "")
}

func TestTheGuide(t *testing.T) {
	t.Parallel()
	guide, dir := readDoc(t, "docs/guide.md"), t.TempDir()
	link, config := filepath.Join(dir, "robot"), filepath.Join(dir, "robot.yaml")
	var daemon *harness.Daemon
	var cards []scorecard
	for line := range strings.Lines(strings.NewReplacer("/tmp/robot", link, "robot.yaml", config).Replace(codeBlocks(guide, "sh"))) {
		switch words := strings.Fields(line); words[1] {
		case "sim":
			harness.Start(t, append(words[1:], "--rate", "1000")...).WaitFor(regexp.QuoteMeta(link))
		case "run":
			daemon = harness.StartDaemon(t, append(words[2:], "--state", filepath.Join(dir, "state"))...)
		case "-s": // of curl
			if len(cards) == 0 {
				daemon.WaitMetric(2, "horde_warning_caught_total")
			} else {
				daemon.WaitMetric(5, "horde_warning_prevented_total")
			}
			_, body := daemon.Get(strings.TrimPrefix(words[2], "http://127.0.0.1:4673"))
			cards = append(cards, onlyScorecard(t, body))
			daemon.Stop()
		case "probe":
			edited := uncommented(succeed(t, words[1:3]...).Stdout)
			if !strings.HasSuffix(edited, codeBlocks(guide, "yaml")) {
				t.Errorf("the guide's reflex is not the starter config's:\n%s", edited)
			}
			noError(t, os.WriteFile(words[4], []byte(edited), 0o600))
		default:
			succeed(t, words[1:]...)
		}
	}
	if len(cards) != 2 || cards[0].State == "learning" || cards[1].Events < cards[0].Events {
		t.Errorf("the second run did not go on from the first: %+v", cards)
	}
}

func TestTheReadmesConfigIsValid(t *testing.T) {
	succeed(t, "check", "--config", harness.WriteFile(t, "robot.yaml", codeBlocks(readDoc(t, "README.md"), "yaml")))
}

func TestARecordingUnderAReflexReplaysToTheSameWeights(t *testing.T) {
	t.Parallel()
	config := harness.WriteFile(t, "room.yaml", roomWithReflex(t))
	frames, live, replayed := t.TempDir(), t.TempDir(), t.TempDir()
	d := harness.StartDaemon(t, "--config", config, "--source", "sim://room?lockstep=true", "--record", frames, "--state", live)
	d.WaitMetric(20, "horde_warning_prevented_total")
	d.Stop()
	succeed(t, "replay", frames, "--config", config, "--state", replayed)
	got, _ := savedWeights(t, replayed)
	if want, _ := savedWeights(t, live); len(want) == 0 || !reflect.DeepEqual(got, want) {
		t.Error("the replay learned other weights than the live run")
	}
}
