package main_test

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

// runPaper runs an experiment that must succeed and print a match for each pattern.
func runPaper(t *testing.T, args []string, patterns ...string) string {
	t.Helper()
	result := harness.Run(t, append([]string{"paper"}, args...)...)
	if result.Status != 0 {
		t.Fatalf("%+v", result)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(result.Stdout) {
			t.Errorf("no %s in\n%s", pattern, result.Stdout)
		}
	}
	return result.Stdout
}

func TestPaperClasses(t *testing.T) {
	runPaper(t, []string{"classes"}, `840 start states, mean optimal path 42\.2`, `n=7 +568 +32\.9% +564 +32\.6% +568\n`)

	drawing := filepath.Join(t.TempDir(), "classes.png")
	runPaper(t, []string{"classes", "--world", harness.WriteFile(t, "hall.txt", "...\n"), "--draw", drawing}, `12 states.*no goal`, `n=7 +6 `)
	image, _ := os.ReadFile(drawing)
	if _, err := png.Decode(bytes.NewReader(image)); err != nil {
		t.Error(err)
	}
}

func TestPaperLearnIsTheSameOnAnyNumberOfCores(t *testing.T) {
	learn := func(threads string) string {
		table, figure := filepath.Join(t.TempDir(), "a.csv"), filepath.Join(t.TempDir(), "a.svg")
		args := strings.Fields("learn --world cross-arm --trials 5 --episodes 50 --cap 200 --deepen --reward --slip 0.1 --distance 0.5")
		summary := runPaper(t, append(args, "--threads", threads, "--out", table, "--figure", figure), "deepening n=2..7", "reward n=7", "distance 0.5")
		rows, _ := os.ReadFile(table)
		curves, _ := os.ReadFile(figure)
		if bytes.Count(rows, []byte("\n")) != 1+23*50 || !bytes.Contains(curves, []byte("optimum")) || !bytes.Contains(curves, []byte("capped)")) {
			t.Errorf("the table has %d bytes and the figure %d", len(rows), len(curves))
		}
		return summary + string(rows) + string(curves)
	}
	if learn("1") != learn("3") {
		t.Error("the results differ")
	}
}

func TestPaperAcquire(t *testing.T) {
	runPaper(t, strings.Fields("acquire --world cross --depth 3 --steps 10000 --trials 3"), "The 17 learned classes at depth 3 equal", `learned n=3 +17 `)
	runPaper(t, strings.Fields("acquire --world cross --features recurrent --steps 1000"), "differ from the 17 exact", "Sarsa is not run")
}

func TestMistakesInSimAndPaperAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"sim --world ofice":                      "the worlds are office",
		"sim --stdout --walk none":               "waits for them",
		"paper learn --out a.svg --figure a.svg": "would overwrite",
		"sim --slip 1":                           "slip is 1",
		"sim --jam touch":                        "SENSOR:READING@FRAMES",
		"paper":                                  "classes, learn or acquire",
		"paper classes --length 20":              "1 to 8",
		"paper classes --draw map.gif":           ".png or .svg",
		"paper learn --agents markof":            "markov",
		"paper learn --trials 0":                 "trials is 0",
		"paper learn --distance 2":               "--distance is 2",
		"paper acquire --depth 30":               "more than 1 GiB",
		"paper acquire --features recurent":      "recurrent",
	} {
		if result := harness.Run(t, strings.Fields(args)...); result.Status != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: got %+v, want %q", args, result, want)
		}
	}
}

func TestPaperLearnKeepsEarlierResults(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		cmd := harness.Command(t, strings.Fields("paper learn --world cross --agents markov --trials 1 --episodes 1")...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 4 {
		t.Errorf("two runs left %v", files)
	}
}
