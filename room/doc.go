// Package room simulates a round two-wheeled robot that wanders in a furnished room. It has three range
// finders, two bumpers and two wheel encoders, and reports what it asks of its motors.
//
// A [Robot] gives a [Frame] for each [Period] of simulated time. [NewConn] puts one on the wire: text
// lines out, commands in, in real time or at full speed.
//
// Inside, lengths are in metres and angles in radians, anticlockwise, so that left is positive.
package room
