package create

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/horde/horde/sensors/wire"
)

func fieldsOf(names ...string) (fields []wire.Field) {
	for _, name := range names {
		fields = append(fields, wire.Field{Name: name})
	}
	return fields
}

func transcript(d *Decoder, stream []byte, piece int) (out []string) {
	drain := func() {
		for rec := d.Next(); rec != nil; rec = d.Next() {
			if rec.Type == wire.Rejected {
				out = append(out, rec.Cause.String())
			} else {
				out = append(out, fmt.Sprint(rec.Values))
			}
		}
	}
	for p := range slices.Chunk(stream, piece) {
		d.Feed(p)
		drain()
	}
	d.End()
	drain()
	return out
}

// published is the example in iRobot's Open Interface specification.
var published = []byte{19, 5, 29, 2, 25, 13, 0, 163}

func TestPublishedFrame(t *testing.T) {
	fields := fieldsOf("cliff_front_left_signal", "virtual_wall")
	if got := transcript(NewDecoder(fields), published, 1); !slices.Equal(got, []string{"[537 0]"}) {
		t.Errorf("got %v", got)
	}
	if got, want := Greeting(fields, false), []byte{128, 148, 2, 13, 29}; !bytes.Equal(got, want) {
		t.Errorf("the greeting is %v", got)
	}
}

func TestAnyOneByteOfDamageCostsOneFrame(t *testing.T) {
	check := func(damaged []byte) {
		t.Helper()
		got := transcript(NewDecoder(fieldsOf("packet_29")), slices.Concat(published, damaged, published, published), 3)
		if want := []string{"[537]", "checksum", "[537]", "[537]"}; !slices.Equal(got, want) {
			t.Fatalf("%v gave %v", damaged, got)
		}
	}
	for i := range published {
		check(slices.Delete(slices.Clone(published), i, i+1))
		for change := range byte(255) {
			damaged := slices.Clone(published)
			damaged[i] += change + 1
			check(damaged)
		}
	}
}

func frame(packets ...byte) []byte {
	f := append([]byte{19, byte(len(packets))}, packets...)
	var sum byte
	for _, b := range f {
		sum += b
	}
	return append(f, -sum)
}

func TestNamedSensors(t *testing.T) {
	fields := fieldsOf("bump", "bump_left", "bump_right", "wheel_drop_left", "light_bump_right", "current", "temperature", "encoder_left")
	stream := slices.Concat(frame(7, 0b1010, 23, 0xff, 0x38, 24, 0xfb, 43, 0xff, 0xfe, 45, 0b100000), frame(7, 0))
	if got, want := transcript(NewDecoder(fields), stream, 5), []string{"[1 1 0 1 1 -200 -5 65534]", "unnamed"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if err := CheckField("clif_left"); err == nil || !strings.Contains(err.Error(), `"cliff_left"`) {
		t.Errorf("a slip gave %v", err)
	}
}

// The specification gives 80 bytes for group 100, which is every packet, and 52 for group 6.
func TestPacketSizes(t *testing.T) {
	total := 0
	for id := byte(firstPacket); id <= lastPacket; id++ {
		if total += size(id); id == 42 && total != 52 {
			t.Errorf("packets 7 to 42 have %d bytes", total)
		}
	}
	if total != 80 {
		t.Errorf("packets 7 to 58 have %d bytes", total)
	}
}

func TestFrameMustFitTheBaud(t *testing.T) {
	var all []string
	for id := firstPacket; id <= lastPacket; id++ {
		all = append(all, fmt.Sprint("packet_", id))
	}
	if err := CheckBaud(fieldsOf(all...), 115200); err != nil {
		t.Error(err)
	}
	if err := CheckBaud(fieldsOf(all...), 57600); err == nil || !strings.Contains(err.Error(), "135 bytes, but only 86") {
		t.Errorf("got %v", err)
	}
}

func TestEncode(t *testing.T) {
	for command, want := range map[string][]byte{
		"stop": {145, 0, 0, 0, 0}, "Drive 300 -200": {145, 255, 56, 1, 44}, "safe": {131},
		"drive 301 0": nil, "drive 0 -301": nil, "drive 1": nil, "drive fast 0": nil, "left": nil,
	} {
		if got, err := Encode(command, 300); !bytes.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q gave %v, %v", command, got, err)
		}
	}
}

func TestModeWatch(t *testing.T) {
	for modes, want := range map[string]string{
		"2210282":        "yynnyny",
		"33221":          "yyyyn",          // left in full mode by another program
		"33333333333223": "yyyyyyyyyyynny", // one too high
	} {
		var watch ModeWatch
		got := ""
		for _, mode := range modes {
			got += map[bool]string{true: "y", false: "n"}[watch.Obeys(int(mode-'0'))]
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", modes, got, want)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add(published, uint8(1))
	f.Add([]byte{19, 255, 7, 19, 19, 0, 237}, uint8(9))
	f.Fuzz(func(t *testing.T, noise []byte, piece uint8) {
		// Whatever came before, the decoder must be back in step within one longest frame.
		got := transcript(NewDecoder(fieldsOf("packet_29")), slices.Concat(noise, bytes.Repeat(published, 40)), int(piece)+1)
		if len(got) < 5 || !slices.Equal(got[len(got)-5:], slices.Repeat([]string{"[537]"}, 5)) {
			t.Fatalf("got %v", got)
		}
	})
}
