//! Blending a MultiMesh's buffer, four instances at a time.
//!
//! The result is that of [`blend_transforms`], which the odd instance is handed to: one that flips,
//! collapses, turns by nearly half a circle or is not finite. In the fast path each number is a
//! `Vec4` with one lane for each instance, and a 2D transform is a 3D one that stays in its plane.

use std::array::from_fn;

use glam::{Affine2, Affine3A, BVec4A, Mat4, Vec4};

use super::{Number, SlotShape, blend_transforms};
use crate::{Dim2, Dim3, is_usable};

/// What a MultiMesh stores for each instance: the transform's rows, a colour, and custom data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceLayout {
    pub is_3d: bool,
    pub has_color: bool,
    pub has_custom_data: bool,
}

impl InstanceLayout {
    pub fn shape(self) -> SlotShape {
        let rows = if self.is_3d { 3 } else { 2 };
        let extras = usize::from(self.has_color) + usize::from(self.has_custom_data);
        SlotShape { width: 4 * (rows + extras), position: &[3, 7, 11][..rows] }
    }

    /// Blends whole instances into `out`, for `t` from 0 to 1. One whose transform is not finite
    /// gets zeros, which hide it: the engine would spread a NaN to the bounds of all.
    pub fn blend(self, from: &[f32], to: &[f32], t: f32, out: &mut [f32]) {
        assert!(from.len() == out.len() && to.len() == out.len());
        // With the width a constant, no index is checked in the loop.
        let blend = match (self.is_3d, self.shape().width / 4) {
            (true, 3) => blend_instances::<3, 3>,
            (true, 4) => blend_instances::<3, 4>,
            (true, _) => blend_instances::<3, 5>,
            (false, 2) => blend_instances::<2, 2>,
            (false, 3) => blend_instances::<2, 3>,
            (false, _) => blend_instances::<2, 4>,
        };
        blend(from.as_chunks().0, to.as_chunks().0, t, self.has_color, out.as_chunks_mut().0);
    }
}

type Row = [f32; 4];
/// The same vector of four instances.
type Lanes = [Vec4; 3];

/// An instance is `WIDTH` rows, of which the first `ROWS` are its transform.
fn blend_instances<const ROWS: usize, const WIDTH: usize>(
    from: &[Row],
    to: &[Row],
    t: f32,
    has_color: bool,
    out: &mut [Row],
) {
    let arc = Arc::new(t);
    let (from, last_from) = from.as_chunks::<WIDTH>().0.as_chunks::<4>();
    let (to, last_to) = to.as_chunks::<WIDTH>().0.as_chunks::<4>();
    let (out, last_out) = out.as_chunks_mut::<WIDTH>().0.as_chunks_mut::<4>();
    let blend_extras = |from: &[Row; WIDTH], to: &[Row; WIDTH], out: &mut [Row; WIDTH]| {
        out[ROWS..].copy_from_slice(&to[ROWS..]);
        if WIDTH > ROWS && has_color {
            out[ROWS] = from_fn(|i| from[ROWS][i].toward(to[ROWS][i], t));
        }
    };
    for ((from, to), out) in from.iter().zip(to).zip(out) {
        let done = blend_four::<ROWS, WIDTH>(from, to, t, &arc, out);
        for lane in 0..4 {
            if done & 1 << lane == 0 {
                blend_one(&from[lane][..ROWS], &to[lane][..ROWS], t, &mut out[lane][..ROWS]);
            }
            blend_extras(&from[lane], &to[lane], &mut out[lane]);
        }
    }
    for ((from, to), out) in last_from.iter().zip(last_to).zip(last_out) {
        blend_one(&from[..ROWS], &to[..ROWS], t, &mut out[..ROWS]);
        blend_extras(from, to, out);
    }
}

#[inline(never)]
fn blend_one(from: &[Row], to: &[Row], t: f32, out: &mut [Row]) {
    if let [x, y] = out {
        let [from, to] = [from, to].map(|rows| {
            let (x, y) = (rows[0], rows[1]);
            Affine2::from_cols_array(&[x[0], y[0], x[1], y[1], x[3], y[3]])
        });
        let blend = blend_transforms::<Dim2>(&from, &to, t);
        let n = if is_usable(&blend) { blend.to_cols_array() } else { [0.0; 6] };
        (*x, *y) = ([n[0], n[2], 0.0, n[4]], [n[1], n[3], 0.0, n[5]]);
    } else {
        let [from, to] = [from, to].map(|rows| {
            Affine3A::from_cols_array_2d(&from_fn(|column| from_fn(|row| rows[row][column])))
        });
        let blend = blend_transforms::<Dim3>(&from, &to, t);
        let columns = if is_usable(&blend) { blend.to_cols_array_2d() } else { [[0.0; 3]; 4] };
        for (index, row) in out.iter_mut().enumerate() {
            *row = columns.map(|column| column[index]);
        }
    }
}

/// Returns a bit for each of the four whose transform in `out` is right.
#[inline(always)]
fn blend_four<const ROWS: usize, const WIDTH: usize>(
    from: &[[Row; WIDTH]; 4],
    to: &[[Row; WIDTH]; 4],
    t: f32,
    arc: &Arc,
    out: &mut [[Row; WIDTH]; 4],
) -> u32 {
    let (from, from_origin) = load::<ROWS, WIDTH>(from);
    let (to, to_origin) = load::<ROWS, WIDTH>(to);
    let origin = mix(from_origin, to_origin, t);
    let is_same = |i: usize| {
        from[i][0].cmpeq(to[i][0]) & from[i][1].cmpeq(to[i][1]) & from[i][2].cmpeq(to[i][2])
    };
    let keeps_basis = is_same(0) & is_same(1) & is_same(2);
    let size = dot(origin, origin) + dot(to[0], to[0]) + dot(to[1], to[1]) + dot(to[2], to[2]);
    let mut is_right = size.cmplt(Vec4::splat(1e30));

    let mut basis = to;
    if !keeps_basis.all() {
        let (turned, is_ordinary) = match blend_rigid(&from, &to, arc) {
            Some(turned) => (turned, BVec4A::TRUE),
            None => blend_bases(&from, &to, t, arc),
        };
        is_right &= is_ordinary | keeps_basis;
        basis = turned;
        // What does not turn must not tremble with rounding errors.
        if keeps_basis.any() {
            basis = from_fn(|i| from_fn(|j| Vec4::select(keeps_basis, to[i][j], turned[i][j])));
        }
    }
    for row in 0..ROWS {
        let rows = Mat4::from_cols(basis[0][row], basis[1][row], basis[2][row], origin[row]);
        for (instance, numbers) in out.iter_mut().zip(rows.transpose().to_cols_array_2d()) {
            instance[row] = numbers;
        }
    }
    is_right.bitmask()
}

/// The columns of the bases, and the origins.
#[inline(always)]
fn load<const ROWS: usize, const WIDTH: usize>(four: &[[Row; WIDTH]; 4]) -> ([Lanes; 3], Lanes) {
    let row = |i: usize| {
        Mat4::from_cols_array_2d(&[four[0][i], four[1][i], four[2][i], four[3][i]]).transpose()
    };
    let (mut x, mut y) = (row(0), row(1));
    let z = if ROWS == 3 {
        row(2)
    } else {
        (x.z_axis, y.z_axis) = (Vec4::ZERO, Vec4::ZERO);
        Mat4 { z_axis: Vec4::ONE, ..Mat4::ZERO }
    };
    let column = |i| [x.col(i), y.col(i), z.col(i)];
    ([column(0), column(1), column(2)], column(3))
}

/// The common case, in which all four only turn, and by less than a quarter of a circle. What lies
/// along the axis then stays, and the rest is blended along its arc, so nothing has to be split.
#[inline(always)]
fn blend_rigid(a: &[Lanes; 3], b: &[Lanes; 3], arc: &Arc) -> Option<[Lanes; 3]> {
    let change = |i: usize, j: usize| (dot(a[i], a[j]) - dot(b[i], b[j])).abs();
    let [x, y, z] = [dot(a[0], a[0]), dot(a[1], a[1]), dot(a[2], a[2])];
    let changes =
        change(0, 0) + change(1, 1) + change(2, 2) + change(0, 1) + change(0, 2) + change(1, 2);
    if !changes.cmplt(x.min(y).min(z) * 1e-5).all() {
        return None;
    }
    // The turn is `b` times the inverse of `a`. Only its trace and its axis are needed.
    let dual = [cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])];
    let volume = dot(a[0], dual[0]);
    let per_volume = volume.recip();
    let trace = (dot(dual[0], b[0]) + dot(dual[1], b[1]) + dot(dual[2], b[2])) * per_volume;
    let cosine = (trace - 1.0) * 0.5;
    let is_solid = (volume * volume).cmpgt((x * y * z * 0.1).max(Vec4::splat(1e-30)));
    if !(is_solid & cosine.cmpgt(Vec4::splat(0.1))).all() {
        return None;
    }
    let sweep = |i: usize| cross(dual[i], b[i]);
    let axis = scale(add(add(sweep(0), sweep(1)), sweep(2)), per_volume);
    let (start, end) = arc.weights(cosine);
    let missing = scale(axis, (1.0 - start - end) / dot(axis, axis).max(Vec4::splat(1e-20)));
    let column =
        |i: usize| add(add(scale(a[i], start), scale(b[i], end)), scale(missing, dot(axis, a[i])));
    Some([column(0), column(1), column(2)])
}

/// Returns the blend, and the lanes in which it holds.
#[inline(always)]
fn blend_bases(from: &[Lanes; 3], to: &[Lanes; 3], t: f32, arc: &Arc) -> ([Lanes; 3], BVec4A) {
    let (a, b) = (Split::new(from), Split::new(to));
    // The quaternion that turns one set of axes into the other, times four times its `w`.
    let w = dot(a.axes[0], b.axes[0]) + dot(a.axes[1], b.axes[1]) + dot(a.axes[2], b.axes[2]) + 1.0;
    let sweep = |i: usize| cross(a.axes[i], b.axes[i]);
    let axis = add(add(sweep(0), sweep(1)), sweep(2));
    let is_ordinary = a.is_solid
        & b.is_solid
        & (a.z[2] * b.z[2]).cmpgt(Vec4::ZERO)
        // Nearer to half a turn, the axis drowns in rounding errors.
        & w.cmpgt(Vec4::splat(0.004));

    let to_unit = (w * w + dot(axis, axis)).sqrt().recip();
    let cosine = w * to_unit;
    let (start, end) = arc.weights(cosine);
    let (w, axis) = (start + end * cosine, scale(axis, end * to_unit));
    let doubled = scale(axis, 2.0 / (w * w + dot(axis, axis)));
    let turn = |vector: Lanes| {
        let sideways = cross(doubled, vector);
        add(add(vector, scale(sideways, w)), cross(axis, sideways))
    };
    let (x, y) = (turn(a.axes[0]), turn(a.axes[1]));
    let (stretch_x, stretch_y, stretch_z) =
        (a.x + (b.x - a.x) * t, mix(a.y, b.y, t), mix(a.z, b.z, t));
    let in_plane = |along_x, along_y| add(scale(x, along_x), scale(y, along_y));
    let columns = [
        scale(x, stretch_x),
        in_plane(stretch_y[0], stretch_y[1]),
        add(in_plane(stretch_z[0], stretch_z[1]), scale(cross(x, y), stretch_z[2])),
    ];
    (columns, is_ordinary)
}

/// A basis as right-handed unit axes, and each of its columns along those.
struct Split {
    axes: [Lanes; 3],
    x: Vec4,
    y: [Vec4; 2],
    z: [Vec4; 3],
    /// Whether the basis is finite, and every column sticks out of those before it.
    is_solid: BVec4A,
}

impl Split {
    #[inline(always)]
    fn new([x, y, z]: &[Lanes; 3]) -> Self {
        // Unlike Gram-Schmidt's, these two roots do not wait for each other.
        let normal = cross(*x, *y);
        let (length, area) = (dot(*x, *x).sqrt(), dot(normal, normal).sqrt());
        let (first, third) = (scale(*x, length.recip()), scale(normal, area.recip()));
        let second = cross(third, first);
        let (lean, height) = (dot(first, *y), area * length.recip());
        let z = [dot(first, *z), dot(second, *z), dot(third, *z)];
        let thinnest = length.min(height).min(z[2].abs());
        let is_solid = thinnest.cmpgt(Vec4::splat(1e-8))
            & (length + height + z[2].abs()).cmplt(Vec4::splat(1e8))
            & height.cmpgt(lean.abs() * 0.02)
            & z[2].abs().cmpgt((z[0].abs() + z[1].abs()) * 0.02);
        Self { axes: [first, second, third], x: length, y: [lean, height], z, is_solid }
    }
}

/// The two weights of a spherical blend at one `t`, `sin(t * angle) / sin(angle)` and its mirror
/// image, as series in `cos(angle) - 1`. Their factors depend only on `t`, so all instances share
/// them.
struct Arc([[Vec4; 2]; Self::TERMS]);

impl Arc {
    const TERMS: usize = 14;
    /// Down to this cosine, four terms are as good as all are at worst.
    const SHORT: f32 = 0.866;

    fn new(t: f32) -> Self {
        let mut factors = [1.0 - t, t];
        Self(from_fn(|term| {
            let (current, i) = (factors, term as f32 + 1.0);
            for (factor, t) in factors.iter_mut().zip([1.0 - t, t]) {
                *factor *= (t * t - i * i) / (i * (2.0 * i + 1.0));
            }
            current.map(Vec4::splat)
        }))
    }

    #[inline(always)]
    fn weights(&self, cosine: Vec4) -> (Vec4, Vec4) {
        let x = cosine - 1.0;
        let sum = |terms: &[[Vec4; 2]]| {
            let horner =
                |(a, b): (Vec4, Vec4), term: &[Vec4; 2]| (a * x + term[0], b * x + term[1]);
            terms.iter().rev().fold((Vec4::ZERO, Vec4::ZERO), horner)
        };
        if cosine.cmpgt(Vec4::splat(Self::SHORT)).all() { sum(&self.0[..4]) } else { sum(&self.0) }
    }
}

#[inline(always)]
fn mix<const N: usize>(from: [Vec4; N], to: [Vec4; N], t: f32) -> [Vec4; N] {
    from_fn(|i| from[i] + (to[i] - from[i]) * t)
}

#[inline(always)]
fn add(a: Lanes, b: Lanes) -> Lanes {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
fn scale(a: Lanes, by: Vec4) -> Lanes {
    [a[0] * by, a[1] * by, a[2] * by]
}

#[inline(always)]
fn dot(a: Lanes, b: Lanes) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: Lanes, b: Lanes) -> Lanes {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
