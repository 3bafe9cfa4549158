package room

import "math"

// A floorPlan is everything that the robot can see or hit.
type floorPlan []obstacle

// livingRoom has a bay window, a fireplace across one corner and a slanting wall by the door.
var livingRoom = append(outline(
	vector{0.9, 0}, vector{4.4, 0}, vector{4.9, 1.3}, vector{5.8, 1.6}, vector{5.8, 3.7}, vector{4.1, 3.9},
	vector{3.5, 4.6}, vector{2.1, 4.6}, vector{1.5, 3.9}, vector{0, 3.9}, vector{0, 0.9},
),
	wall{vector{0, 2.3}, vector{0.9, 2.6}}, // a folding screen
	disc{vector{2.3, 1.5}, 0.30},           // a pouffe
	disc{vector{2.8, 4.25}, 0.22},          // a plant pot
	disc{vector{5.5, 3.45}, 0.14},          // a bin
	disc{vector{3.90, 2.55}, 0.025},        // the three legs of a stool
	disc{vector{4.18, 2.62}, 0.025},
	disc{vector{3.98, 2.83}, 0.025},
	disc{vector{3.30, 0.70}, 0.02}, // the four legs of a table
	disc{vector{3.95, 0.85}, 0.02},
	disc{vector{3.80, 1.50}, 0.02},
	disc{vector{3.15, 1.35}, 0.02},
	disc{vector{1.25, 3.15}, 0.015}, // a lamp's pole
)

// start is clear of everything, whichever way the robot faces.
var start = vector{2.4, 2.9}

func outline(corners ...vector) floorPlan {
	walls := make(floorPlan, len(corners))
	for i, corner := range corners {
		walls[i] = wall{corner, corners[(i+1)%len(corners)]}
	}
	return walls
}

// cast returns how far a ray goes before it hits something.
func (f floorPlan) cast(from, along vector) float64 {
	distance := math.Inf(1)
	for _, o := range f {
		distance = min(distance, o.cast(from, along))
	}
	return distance
}

// clearance returns the distance from p to the nearest thing.
func (f floorPlan) clearance(p vector) float64 {
	distance := math.Inf(1)
	for _, o := range f {
		distance = min(distance, o.nearest(p).minus(p).length())
	}
	return distance
}
