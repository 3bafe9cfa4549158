// Package outage works out which readings and predictions depend on stale sensors.
package outage

import "fmt"

// An Outage is some stale sensors and what is withdrawn with them. It is immutable, and nil is none.
type Outage struct {
	Stale    []string // the sensors' names
	Steering string   // one of them that control depends on, if any
	Pauses   bool     // nothing may be learned

	sensors, gvfs []bool
}

// HasSensor reports whether a sensor is stale, or is derived from one that is.
func (o *Outage) HasSensor(sensor int) bool { return o != nil && o.sensors[sensor] }

// HasGVF reports whether a GVF is withdrawn.
func (o *Outage) HasGVF(gvf int) bool { return o != nil && o.gvfs[gvf] }

// Describe says that a sensor is stale.
func Describe(sensor string) string { return fmt.Sprintf("the sensor %q is stale", sensor) }
