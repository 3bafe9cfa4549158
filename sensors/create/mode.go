package create

// ModeField names the packet that holds the robot's OI mode.
const ModeField = "mode"

// The modes after off and passive.
const safe, full = 2, 3

// A ModeWatch tells from the stream whether a robot that was put in safe mode is still in it.
//
// Some 600-series Roombas report every mode one too high, as libcreate's README notes. Nothing here
// asks for full mode, so a robot that goes on reporting it is one of those.
type ModeWatch struct{ fullFrames int }

// Obeys takes the mode of each frame in turn.
func (w *ModeWatch) Obeys(mode int) bool {
	const proof = 10 // frames; the first few may be from before the greeting
	if mode == full {
		w.fullFrames = min(w.fullFrames+1, proof)
	}
	return mode == full || mode == safe && w.fullFrames < proof
}
