package fixed

import "math/bits"

// Vec2 is a point or a direction in a plane. Sums within its methods wrap on
// overflow, so keep coordinates below 30,000 where they are multiplied together.
type Vec2 struct{ X, Y Num }

// Add returns v+w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Y + w.Y} }

// Sub returns v-w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Y - w.Y} }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return Vec2{-v.X, -v.Y} }

// Scale returns v×k.
func (v Vec2) Scale(k Num) Vec2 { return Vec2{v.X.Mul(k), v.Y.Mul(k)} }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) Num { return v.X.Mul(w.X) + v.Y.Mul(w.Y) }

// Cross returns the cross product, which is positive if w is on the side of v that Perp is.
func (v Vec2) Cross(w Vec2) Num { return v.X.Mul(w.Y) - v.Y.Mul(w.X) }

// Perp returns v turned a quarter, from +X toward +Y.
func (v Vec2) Perp() Vec2 { return Vec2{-v.Y, v.X} }

// LenSq returns the square of the length.
func (v Vec2) LenSq() Num { return v.Dot(v) }

// Len returns the length, rounded down. It is right for coordinates of any size.
func (v Vec2) Len() Num { return length(v.X, v.Y, 0) }

// Dist returns the distance from v to w.
func (v Vec2) Dist(w Vec2) Num { return v.Sub(w).Len() }

// Unit returns v divided by its length, or zero if v is zero.
func (v Vec2) Unit() Vec2 {
	n := v.Len()
	return Vec2{v.X.Div(n), v.Y.Div(n)}
}

// Lerp returns the point that is a fraction t of the way from v to w.
func (v Vec2) Lerp(w Vec2, t Num) Vec2 { return v.Add(w.Sub(v).Scale(t)) }

// Angle returns the direction of v.
func (v Vec2) Angle() Angle { return Atan2(v.Y, v.X) }

// String returns "(x, y)".
func (v Vec2) String() string { return "(" + v.X.String() + ", " + v.Y.String() + ")" }

// Vec3 is a point or a direction in space. It overflows as a [Vec2] does.
type Vec3 struct{ X, Y, Z Num }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return Vec3{-v.X, -v.Y, -v.Z} }

// Scale returns v×k.
func (v Vec3) Scale(k Num) Vec3 { return Vec3{v.X.Mul(k), v.Y.Mul(k), v.Z.Mul(k)} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) Num { return v.X.Mul(w.X) + v.Y.Mul(w.Y) + v.Z.Mul(w.Z) }

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{v.Y.Mul(w.Z) - v.Z.Mul(w.Y), v.Z.Mul(w.X) - v.X.Mul(w.Z), v.X.Mul(w.Y) - v.Y.Mul(w.X)}
}

// LenSq returns the square of the length.
func (v Vec3) LenSq() Num { return v.Dot(v) }

// Len returns the length, rounded down. It is right for coordinates of any size.
func (v Vec3) Len() Num { return length(v.X, v.Y, v.Z) }

// Dist returns the distance from v to w.
func (v Vec3) Dist(w Vec3) Num { return v.Sub(w).Len() }

// Unit returns v divided by its length, or zero if v is zero.
func (v Vec3) Unit() Vec3 {
	n := v.Len()
	return Vec3{v.X.Div(n), v.Y.Div(n), v.Z.Div(n)}
}

// Lerp returns the point that is a fraction t of the way from v to w.
func (v Vec3) Lerp(w Vec3, t Num) Vec3 { return v.Add(w.Sub(v).Scale(t)) }

// XY returns v without its Z.
func (v Vec3) XY() Vec2 { return Vec2{v.X, v.Y} }

// String returns "(x, y, z)".
func (v Vec3) String() string {
	return "(" + v.X.String() + ", " + v.Y.String() + ", " + v.Z.String() + ")"
}

// length sums the squares in 128 bits, so that it neither overflows nor loses a short vector.
func length(x, y, z Num) Num {
	xh, xl := bits.Mul64(x.magnitude(), x.magnitude())
	yh, yl := bits.Mul64(y.magnitude(), y.magnitude())
	zh, zl := bits.Mul64(z.magnitude(), z.magnitude())
	lo, carryY := bits.Add64(xl, yl, 0)
	lo, carryZ := bits.Add64(lo, zl, 0)
	return root(xh+yh+zh+carryY+carryZ, lo)
}
