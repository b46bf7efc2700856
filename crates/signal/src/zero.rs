//! Zeros of a complex field, around which its phase winds.

use ridgepair_core::Complex32;

/// A zero inside a square of four samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zero {
    /// Its offset from the top left sample, with both parts from 0 to 1.
    pub offset: Complex32,
    /// Whether the phase grows with the angle around it.
    pub is_positive: bool,
}

/// The zero among the samples `[top left, top right, bottom right, bottom left]`, if their winding number is not 0.
pub fn find_zero_in_cell(corners: [Complex32; 4]) -> Option<Zero> {
    let cross = |a: Complex32, b: Complex32| a.re * b.im - a.im * b.re;
    let winding: i32 = (0..4)
        .map(|side| match (corners[side], corners[(side + 1) % 4]) {
            (from, to) if from.im <= 0.0 && to.im > 0.0 && cross(from, to) > 0.0 => 1,
            (from, to) if from.im > 0.0 && to.im <= 0.0 && cross(from, to) < 0.0 => -1,
            _ => 0,
        })
        .sum();
    if winding == 0 {
        return None;
    }
    let [a, b, c, d] = corners;
    let (mean, x_derivative, y_derivative) =
        ((a + b + c + d) / 4.0, (b + c - a - d) / 2.0, (c + d - a - b) / 2.0);
    let solve = |numerator: f32| {
        let fraction = 0.5 - numerator / cross(x_derivative, y_derivative);
        if fraction.is_nan() { 0.5 } else { fraction.clamp(0.0, 1.0) }
    };
    Some(Zero {
        offset: Complex32::new(solve(cross(mean, y_derivative)), solve(cross(x_derivative, mean))),
        is_positive: winding > 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_zero(field: impl Fn(Complex32) -> Complex32) -> Option<Zero> {
        find_zero_in_cell(
            [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
                .map(|(x, y)| field(Complex32::new(x, y))),
        )
    }

    #[test]
    fn a_linear_field_gives_its_root_and_sign() {
        let root = Complex32::new(0.25, 0.625);
        assert_eq!(
            find_zero(|z| (z - root) * Complex32::I),
            Some(Zero { offset: root, is_positive: true })
        );
        assert_eq!(
            find_zero(|z| (z - root).conj()),
            Some(Zero { offset: root, is_positive: false })
        );
        assert_eq!(find_zero(|z| z - root + 1.0), None);
    }
}
