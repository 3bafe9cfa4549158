package text

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/horde/horde/sensors/wire"
)

// fieldsOf makes fields of names. A name may end in #word, #bin, #hex or #time.
func fieldsOf(names ...string) []wire.Field {
	kinds := map[string]wire.Kind{"word": wire.Word, "bin": wire.Binary, "hex": wire.Hex, "time": wire.Time}
	var fields []wire.Field
	for _, name := range names {
		name, kind, _ := strings.Cut(name, "#")
		fields = append(fields, wire.Field{Name: name, Kind: kinds[kind]})
	}
	return fields
}

// transcript feeds input in pieces and returns a word for each record: its values in the order of the
// fields with _ for those it lacks, or the cause of its rejection.
func transcript(d *Decoder, input string, piece int) []string {
	var out []string
	drain := func() {
		for rec := d.Next(); rec != nil; rec = d.Next() {
			switch rec.Type {
			case wire.Rejected:
				out = append(out, rec.Cause.String())
			case wire.Gap, wire.Reflex, wire.Recording:
				out = append(out, "mark")
			default:
				values := slices.Repeat([]string{"_"}, len(d.fields))
				for _, slot := range rec.Slots {
					values[slot] = strconv.FormatFloat(rec.Values[slot], 'f', -1, 64)
					if d.fields[slot].Kind == wire.Word {
						values[slot] = string(rec.Words[slot])
					}
				}
				out = append(out, strings.Join(values, "/"))
			}
		}
	}
	for p := range slices.Chunk([]byte(input), piece) {
		d.Feed(p)
		drain()
	}
	d.End()
	drain()
	return out
}

var lineCases = []struct {
	name, fields, columns, input, want string
}{
	{"plotter", "a b", "", "a:1 b:2\r\na:3,b:4\r\na:5\tb:6\r\n", "1/2 3/4 5/6"},
	{"spacing", "a b", "", "a: 1, b: 2, \na = 3; b = 4;\n  a=5|b=6\na:\t7\tb:\t8\n", "1/2 3/4 5/6 7/8"},
	{"letter case", "left_ir b", "", "Left IR: 1, B: 2\nLEFT-IR=3 b=4\nleftIr:5 b:6\n", "1/2 3/4 5/6"},
	{"x is not X", "x", "", "x:1 X:2\nX:3 x:4\n>x:5\n>X:6\n", "1 4 5 _"},
	{"units", "dist temp", "", "dist: 23 cm temp: 21.5°C\ndist=4mm, temp=3 C\ndist:2k temp:1\n", "23/21.5 4/3 malformed"},
	{"no number", "a b", "", "a:nan b:ovf\na:-inf b:1\na:, b:2\n", "NaN/NaN NaN/1 NaN/2"},
	{"switches and bases", "a b", "", "a:true b:LOW\na:0x1F b:0b101\na:+1.5e2 b:−3\n", "1/0 31/5 150/-3"},
	{"declared bases", "a#bin b#hex", "", "a:0101 b:ff\na:0b11 b:0X10\na:12 b:0\n", "5/255 3/16 malformed"},
	{"words", "mode#word a", "", "mode:fwd a:1\nmode=\"turn left\" a=2\n", "fwd/1 turn left/2"},
	{"vector", "acc acc[2]", "", "acc: 1, 2, 3\n", "1/3"},
	{"heading", "IMU.x", "", "IMU: x=1 y=2\n", "1"},
	{"tag and stamp", "column1 a", "", "120 a:1\nDATA,a:2\n12:00:01.250 -> a:3\n", "120/1 _/2 _/3"},
	{"colours", "a", "", "\x1b[0;32ma:1\x1b[0m\n", "1"},
	{"banner", "a b", "", "ets Jun  8 2016 00:22:57\nconfigsip: 0, SPIWP:0xee\nload:0x3fff0018,len:4\nReady!\na:1 b:2\n", "chatter chatter chatter chatter 1/2"},
	{"prints about an event", "a b", "", "a:1 b:2\nA: detected\na: hit the wall\n200 200\na:x b:4\n", "1/2 chatter chatter chatter malformed"},
	{"a lone sensor's failure", "a", "", "a:1\na: timeout\n12\n", "1 malformed malformed"},
	{"debug prints", "a b", "", "a:1 b:2\nWARN: a: 5 is too low\nDEBUG a=9\nDEBUG: a=9\na: 7 is too low\na:3 b:4\n", "1/2 chatter chatter chatter malformed 3/4"},
	{"damage", "a b", "", "a:1 b:\na:1 b:2a:3 b:4\na:1 a:2 b:3\na:1x b:2\n\xfe\x80\x00\xf8\x03\n", "malformed malformed malformed malformed garbage"},
	{"go's own numbers", "a", "", "a:1_000\na:0x1p4\na:1e\n", "malformed malformed malformed"},

	{"csv", "b a", "", "a,b,c\n1,2,3\n4,5,6", "2/1 5/4"},
	{"cr", "a b", "", "a,b\r1,2\r3,4\r", "1/2 3/4"},
	{"separators", "a b", "", "a b\n1 2\n3\t4\n5, 6\n7;8\n9,\t10,\t\n 11   12 \n(13, 14)\n<15,16>\n17,18;\n", "1/2 3/4 5/6 7/8 9/10 11/12 13/14 15/16 17/18"},
	{"mixed separators", "a d", "", "a,b,c,d\n1,2\t3,4\n5,6 7,8\n", "1/4 5/8"},
	{"decimal comma", "a b", "", "a;b\n1;2\n1,5;2,25e1\n3,5;4\n1.234;1\n1.234,5;1\n", "1/2 1.5/22.5 3.5/4 malformed malformed"},
	{"thousands", "a b", "", "a,b\n\"1,234\",2\n", "malformed"},
	{"quotes", "a,x b#word", "", "\"a,x\",\"note\",\"b\"\n\"1\",\"x, \"\"y\"\"\",\"go\"\n2,z,stop\n3,\"p,q\",go\n", "1/go 2/stop 3/go"},
	{"title and units", "a b", "", "Run of Tuesday,\n,\nsep=,\na,b\ncm,V\n1,2\n\n3,4\n", "chatter chatter 1/2 3/4"},
	{"dashes", "a b", "", "t,a,b\ns,-,-\n1,2,3\n2,-,-\n", "chatter 2/3 NaN/NaN"},
	{"comment header", "a b", "", "# made today\n# a b\n1 2\n# gap\n3 4\n", "1/2 mark 3/4"},
	{"header again", "a b", "", "a,b\n1,2\na,b\n3,4\nb,a\n5,6\n", "1/2 3/4 6/5"},
	{"a print that names a sensor", "bump", "", "t,bump\n1,0\nbump\n2,1\n", "0 1"},
	{"a print with as many words", "c", "", "a b c\n1 2 3\nbattery at 5\n4 5 6\n", "3 chatter 6"},
	{"totals", "b", "", "t,b\n1,2\nTotal,2\n", "2 chatter"},
	{"empty cells", "a c", "", "a,b,c\n1,2,3\n,2,3\n1,,\n#N/A,2,n/a\n", "1/3 NaN/3 1/NaN NaN/NaN"},
	{"wrong width", "a b", "", "a,b,c\n1,2,3\n1,2\n1,2,3,4\n1,2,3,\n", "1/2 malformed malformed 1/2"},
	{"remark with a colon", "a", "", "a,note\n1,state: stuck\n2,ok\n3,x=1\n", "1 2 3"},
	{"odd names", "a[0] Temp(°C) x_2", "", "a[0],Temp (°C),x,x\n1,2,3,4\n", "1/2/4"},
	{"dates", "t#time a", "", "t,a\n1970-01-01T00:00:01.5Z,1\n1970-01-01 00:01:00,2\n00:00:03.25,3\n", "1.5/1 60/2 3.25/3"},
	{"no header", "a b", "", "1,2\n", "unnamed"},
	{"given columns", "b", "a b", "1,2\n3,4\n", "2 4"},
	{"columns rename a header", "b", "a b", "first,second\n1,2\n", "2"},
	{"a header beats columns", "b", "a b", "b,a\n1,2\n", "1"},
	{"only words", "m#word", "", "m\ngo\nstop\n", "go stop"},

	{"json", "a imu.acc[1] ok s#word", "", `{"a": 1, "imu": {"acc": [0, -2.5e0, 0]}, "ok": true, "s": "x\u0079", "e": {}}` + "\n", "1/-2.5/1/xy"},
	{"loose json", "a b", "", "{'a': 1, 'b': None}\n{a:nan,b:\"2\",},\n{\"A\":3}\n", "1/NaN NaN/2 3/_"},
	{"broken json", "a b", "", `{"a":1,"b":2` + "\n" + `1,"b":2}` + "\n" + `{"a":1}{"a":2}` + "\n" + `{"msg":"hi"}`, "malformed malformed malformed chatter"},

	{"teleplot", "a timestamp", "", ">a:1\n>a:20:2§cm|g\n>b:40:3\nlog line\n>a:60:4;80:5\n>a:\n", "1/_ 2/20 _/40 chatter 4/60 5/80 malformed"},
	{"teleplot pairs and text", "p.x p.y s#word", "", ">p:1:2|xy\n>s:Turned On|t\n>3D|c:S:cube\n", "1/2/_ _/_/Turned On chatter"},
}

func TestLines(t *testing.T) {
	for _, c := range lineCases {
		t.Run(c.name, func(t *testing.T) {
			for _, piece := range []int{1, 7, 1 << 16} {
				d := NewDecoder(fieldsOf(strings.Fields(c.fields)...), strings.Fields(c.columns))
				if got := strings.Join(transcript(d, c.input, piece), " "); got != c.want {
					t.Fatalf("in pieces of %d:\n got %s\nwant %s", piece, got, c.want)
				}
			}
		})
	}
}

func TestFirstLineOfAnOpenedPortMustProveWhole(t *testing.T) {
	for input, want := range map[string]string{
		"23,4\n123,4\n":    "malformed 123/4",
		"a,b\n1,2\n":       "1/2",
		"3 b:4\na:1 b:2\n": "malformed 1/2",
		"a:1 b:2\n":        "1/2",
	} {
		d := NewDecoder(fieldsOf("a", "b"), []string{"a", "b"})
		d.Restart(true)
		if got := strings.Join(transcript(d, input, 3), " "); got != want {
			t.Errorf("%q gave %s, want %s", input, got, want)
		}
	}
}

func TestALineIsOutAtItsFirstClosingByte(t *testing.T) {
	d := NewDecoder(fieldsOf("a"), nil)
	d.Feed([]byte("a:1\r"))
	if rec := d.Next(); rec == nil || rec.Values[0] != 1 {
		t.Fatalf("got %+v", rec)
	}
}

func TestLimits(t *testing.T) {
	for name, line := range map[string]string{
		"line":   strings.Repeat("1", 3*MaxLineBytes),
		"labels": strings.Repeat("x:1 ", MaxFields+1),
		"cells":  strings.Repeat("1,", MaxFields+1),
		"depth":  `{"x":` + strings.Repeat("[", 100_000),
		"name":   strings.Repeat("x", MaxNameBytes+1) + ":1",
	} {
		d := NewDecoder(fieldsOf("a"), nil)
		if got := strings.Join(transcript(d, line+"\na:1\n", 1<<16), " "); got != "too_long 1" {
			t.Errorf("%s: got %.100s", name, got)
		}
		if held := cap(d.lines.buffer); held > 2*MaxLineBytes {
			t.Errorf("%s: holds %d bytes", name, held)
		}
	}
}

func TestWidestRow(t *testing.T) {
	var header, row []string
	for i := range MaxFields {
		header, row = append(header, fmt.Sprint("s", i)), append(row, fmt.Sprint(i))
	}
	input := strings.Join(header, ",") + strings.Repeat("\n"+strings.Join(row, ","), 2)
	got := transcript(NewDecoder(fieldsOf("s32767", "s5"), nil), input, 1<<16)
	if want := []string{"32767/5", "32767/5"}; !slices.Equal(got, want) {
		t.Fatalf("got %v", got)
	}
}

func TestNumbersMatchStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		token := rapid.StringMatching(`-?[0-9]{1,21}(\.[0-9]{0,21})?([eE][-+]?[0-9]{1,2})?`).Draw(t, "token")
		want, _ := strconv.ParseFloat(token, 64)
		// The second row goes by the quick path.
		d := NewDecoder(fieldsOf("a"), []string{"a", "b"})
		d.Feed([]byte(strings.Repeat(token+",0\n", 2) + "a:" + token + "\n"))
		for range 3 {
			if rec := d.Next(); rec.Type != wire.Data || rec.Values[0] != want {
				t.Fatalf("got %v (%s), want %v", rec.Values[0], rec.Why, want)
			}
		}
	})
}

func TestRandomDecimalsMatchStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	d := NewDecoder(fieldsOf("a"), []string{"padding", "a"})
	for range 300_000 {
		v := random.NormFloat64() * math.Pow(10, float64(random.IntN(24)-12))
		token := strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(21)-1, 64)
		if random.IntN(8) == 0 { // halfway between two floats, or nearly
			token = fmt.Sprintf("%d.%s", 1<<53+random.Int64N(1<<20), []string{"0", "00", "01", "99"}[random.IntN(4)])
		}
		want, _ := strconv.ParseFloat(token, 64)
		d.Feed([]byte("1234567812345678," + token + "\n"))
		if rec := d.Next(); rec.Type != wire.Data || math.Float64bits(rec.Values[0]) != math.Float64bits(want) {
			t.Fatalf("%s gave %v (%s)", token, rec.Values[0], rec.Why)
		}
	}
}

// The quick path may give up on any row, but must never read one differently.
func FuzzQuickRow(f *testing.F) {
	f.Add("1234567812345678,-1.5,go,", uint8(0))
	f.Add("1  2.e1 x ", uint8(1))
	f.Add("1234567;1..2;", uint8(2))
	f.Fuzz(func(t *testing.T, row string, choice uint8) {
		sep := []string{",", " ", ";", "\t"}[choice%4]
		d := NewDecoder(fieldsOf("a", "b#word"), []string{"t", "a", "b"})
		transcript(d, strings.Join([]string{"1", "2", "x"}, sep), 64)
		if strings.ContainsAny(row, "\r\n") || !d.quickRow([]byte(row)) {
			return
		}
		quick := d.record.Values[0]
		want, ok := number(split(nil, []byte(row), separator(sep[0]))[1], '.')
		if parsed, err := strconv.ParseFloat(string(split(nil, []byte(row), separator(sep[0]))[1]), 64); err == nil && !math.IsNaN(want) {
			want = parsed
		}
		if !ok || quick != want && !math.IsNaN(want) {
			t.Fatalf("got %v, want %v, %v", quick, want, ok)
		}
	})
}

// fuzz checks that no input panics, that how it is cut into pieces does not matter, and that a good line
// gets through after it.
func fuzz(f *testing.F, prefix, good string) {
	for _, c := range lineCases {
		f.Add(c.input, uint8(3))
	}
	f.Fuzz(func(t *testing.T, input string, piece uint8) {
		input = prefix + input + "\n" + good + "\n"
		fields := fieldsOf("a", "b#word", "t#time")
		whole := transcript(NewDecoder(fields, nil), input, len(input))
		if cut := transcript(NewDecoder(fields, nil), input, int(piece)+1); !slices.Equal(whole, cut) {
			t.Fatalf("whole: %q\nin pieces: %q", whole, cut)
		}
		if last := whole[len(whole)-1]; !strings.HasPrefix(last, "42/") {
			t.Fatalf("the good line gave %q", last)
		}
	})
}

func FuzzColumns(f *testing.F)  { fuzz(f, "t,a,b\n1,2,x\n", "t,a,b\n7,42,go") }
func FuzzLabelled(f *testing.F) { fuzz(f, "a:", "a:42 b:go t:7") }
func FuzzJSON(f *testing.F)     { fuzz(f, `{"a":`, `{"a":42}`) }
func FuzzTeleplot(f *testing.F) { fuzz(f, ">", ">a:7:42") }

func TestSeconds(t *testing.T) {
	for token, want := range map[string]float64{
		"2024-01-02T03:04:05.5+01:00": 1704161045.5,
		"2024-01-02 03:04:05+00:00":   1704164645,
		"1:02:03":                     3723,
	} {
		if got, ok := Seconds([]byte(token)); !ok || math.Abs(got-want) > 1e-6 {
			t.Errorf("%s gave %v, %v", token, got, ok)
		}
	}
}
