package room

import "math"

type vector struct{ x, y float64 }

func direction(angle float64) vector {
	sin, cos := math.Sincos(angle)
	return vector{cos, sin}
}

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y} }
func (a vector) times(k float64) vector { return vector{a.x * k, a.y * k} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y }
func (a vector) cross(b vector) float64 { return a.x*b.y - a.y*b.x }
func (a vector) length() float64        { return math.Sqrt(a.dot(a)) }

// An obstacle is a wall or a round thing.
type obstacle interface {
	// cast returns how far a ray with a unit direction goes before it hits, or +Inf if it misses.
	cast(from, along vector) float64
	// nearest returns the point of the surface that is nearest to p.
	nearest(p vector) vector
}

type wall struct{ a, b vector }

func (w wall) cast(from, along vector) float64 {
	span, offset := w.b.minus(w.a), w.a.minus(from)
	sine := along.cross(span)
	distance, share := offset.cross(span)/sine, offset.cross(along)/sine
	if distance >= 0 && share >= 0 && share <= 1 { // false for a parallel ray too
		return distance
	}
	return math.Inf(1)
}

func (w wall) nearest(p vector) vector {
	span := w.b.minus(w.a)
	share := p.minus(w.a).dot(span) / span.dot(span)
	return w.a.plus(span.times(min(max(share, 0), 1)))
}

type disc struct {
	centre vector
	radius float64
}

func (d disc) cast(from, along vector) float64 {
	offset := d.centre.minus(from)
	ahead, aside := offset.dot(along), offset.cross(along)
	if ahead < 0 || math.Abs(aside) > d.radius {
		return math.Inf(1)
	}
	return ahead - math.Sqrt(d.radius*d.radius-aside*aside)
}

func (d disc) nearest(p vector) vector {
	outward := p.minus(d.centre)
	return d.centre.plus(outward.times(d.radius / outward.length()))
}
