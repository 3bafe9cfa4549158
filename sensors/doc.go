// Package sensors turns a robot's bytes into frames, one for each step of learning.
//
// [Open] listens to a serial port, a TCP address or any other connection, and [NewLog] reads a log.
// Both run the same stages:
//
//	bytes → decoder (text, create) → records → readings → steps → frames
//
// A frame never holds NaN or an infinity. A missing reading keeps its last value, and one outside its
// sensor's range is clamped; [Stats] counts both. A live frame lists the readings that have been missing
// for too long as Stale. Whenever frames may have been lost, the next one has Gap set.
// Frames are reused, and nothing is allocated for a well-formed one.
package sensors
