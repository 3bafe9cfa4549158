package daemon

import (
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors"
)

func TestOnlyAChangeOfTheLineOpensItAgain(t *testing.T) {
	var l link
	options := sensors.Options{URL: "sim://room", Sensors: []sensors.Sensor{{Name: "range_front"}}, Stop: "stop", StaleAfter: time.Second}
	open := func() *sensors.Source {
		if err := l.open(options, zap.NewNop()); err != nil {
			t.Fatal(err)
		}
		return l.source
	}
	first := open()
	defer l.close()
	if options.StaleAfter = time.Minute; open() != first {
		t.Error("a new stale_after opened the line again")
	}
	if options.URL += "?seed=2"; open() == first {
		t.Error("a new URL did not")
	}
}
