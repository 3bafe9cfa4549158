// Package outage works out which readings and predictions depend on stale sensors.
package outage

import "fmt"

// An Outage is some stale sensors and all that depends on them. It is immutable, and nil is none.
type Outage struct {
	Stale   []string // the sensors' names
	AnyGVFs bool     // some GVF depends on them

	// Each of these is the name of a stale sensor that something depends on, or empty.
	sensors, gvfs []string
	everyGVF      string
}

// SensorCause names a stale sensor that a sensor is or is derived from, or returns "".
func (o *Outage) SensorCause(sensor int) string {
	if o == nil {
		return ""
	}
	return o.sensors[sensor]
}

// GVFCause names a stale sensor that a GVF depends on, or returns "".
func (o *Outage) GVFCause(gvf int) string {
	switch {
	case o == nil:
		return ""
	case o.everyGVF != "":
		return o.everyGVF
	}
	return o.gvfs[gvf]
}

// Describe says that a sensor is stale.
func Describe(sensor string) string { return fmt.Sprintf("the sensor %q is stale", sensor) }
