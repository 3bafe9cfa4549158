package grid

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// MaxSide is the most rows, and the most columns, that a map may have.
const MaxSide = 256

const maxMapBytes = 1 << 20

//go:embed worlds
var worlds embed.FS

// WorldNames lists the built-in worlds.
var WorldNames = []string{"office", "cross", "cross-arm"}

// Office returns a reconstruction of the paper's office: six start rooms, a corridor, and a goal at
// the end of a second corridor.
func Office() *World { return builtIn("office") }

// Cross returns four arms of four cells, with the goal at the centre.
func Cross() *World { return builtIn("cross") }

func builtIn(name string) *World {
	text, _ := worlds.ReadFile("worlds/" + name + ".txt")
	w, err := Parse(string(text))
	if err != nil {
		panic(err)
	}
	return w
}

// ErrNoWorld is in the error of Load for a name that is neither a built-in world nor a file.
var ErrNoWorld = errors.New("no world or map file is called")

// Load returns the built-in world of this name, or else the world in this map file.
func Load(name string) (*World, error) {
	if lower := strings.ToLower(name); slices.Contains(WorldNames, lower) {
		return builtIn(lower), nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %q; the worlds are %s", ErrNoWorld, name, strings.Join(WorldNames, ", "))
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxMapBytes+1))
	if err != nil {
		return nil, err
	}
	w, err := Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return w, nil
}

// Parse reads a map: '#' is a wall, '.' or an enclosed space is floor, 'S' is a start and 'G' is a goal.
// Everything around the map is wall. With no 'S', the robot may start on any floor. All floor must be
// connected.
func Parse(text string) (*World, error) {
	if len(text) > maxMapBytes {
		return nil, fmt.Errorf("the map is larger than %d bytes", maxMapBytes)
	}
	lines := strings.Split(strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), " \t\r\n"), "\n")
	blank := 0
	for blank < len(lines)-1 && strings.TrimSpace(lines[blank]) == "" {
		blank++
	}
	marks, err := readMarks(lines[blank:], blank+1)
	if err != nil {
		return nil, err
	}
	wallOffOutside(marks)

	rows := make([]string, len(marks))
	var cells []Point
	for y, row := range marks {
		rows[y] = strings.ReplaceAll(string(row), " ", string(floorMark))
		for x, mark := range row {
			if mark != wallMark {
				cells = append(cells, Point{x, y})
			}
		}
	}
	if len(cells) == 0 {
		return nil, errors.New("the map has no floor; draw floor as '.' and walls as '#'")
	}
	w := newWorld(rows, cells)
	reached := flood(cells[:1], func(p Point) bool { return w.mark(p) != wallMark })
	for _, p := range cells {
		if !reached[p] {
			return nil, fmt.Errorf("line %d, column %d: this floor is cut off from the floor at line %d, column %d",
				blank+p.Y+1, p.X+1, blank+cells[0].Y+1, cells[0].X+1)
		}
	}
	return w, nil
}

// readMarks checks the characters and pads the rows with spaces to one length.
func readMarks(lines []string, firstLine int) ([][]byte, error) {
	if len(lines) > MaxSide {
		return nil, fmt.Errorf("the map has %d rows; the limit is %d", len(lines), MaxSide)
	}
	marks, width := make([][]byte, len(lines)), 0
	for y, line := range lines {
		line = strings.TrimRight(line, " \t\r")
		for x, r := range line {
			if !strings.ContainsRune("#. SGsg", r) {
				return nil, fmt.Errorf("line %d, column %d: %q is not part of a map; use '#' (wall), '.' (floor), 'S' (start) or 'G' (goal)",
					firstLine+y, x+1, r)
			}
		}
		if len(line) > MaxSide {
			return nil, fmt.Errorf("line %d has %d columns; the limit is %d", firstLine+y, len(line), MaxSide)
		}
		marks[y], width = []byte(strings.ToUpper(line)), max(width, len(line))
	}
	for y, row := range marks {
		marks[y] = append(row, strings.Repeat(" ", width-len(row))...)
	}
	return marks, nil
}

// wallOffOutside turns the spaces that reach the edge of the text into wall: they are indentation, not rooms.
func wallOffOutside(marks [][]byte) {
	height, width := len(marks), len(marks[0])
	inside := func(p Point) bool { return p.X >= 0 && p.Y >= 0 && p.X < width && p.Y < height }
	outside := flood([]Point{{-1, -1}}, func(p Point) bool {
		if inside(p) {
			return marks[p.Y][p.X] == ' '
		}
		return p.X >= -1 && p.Y >= -1 && p.X <= width && p.Y <= height
	})
	for p := range outside {
		if inside(p) {
			marks[p.Y][p.X] = wallMark
		}
	}
}

// flood returns the points that can be reached from the seeds through open ones.
func flood(seeds []Point, open func(Point) bool) map[Point]bool {
	reached := map[Point]bool{}
	for queue := slices.Clone(seeds); len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; !reached[p] && open(p) {
			reached[p] = true
			queue = append(queue, p.toward(North), p.toward(East), p.toward(South), p.toward(West))
		}
	}
	return reached
}
