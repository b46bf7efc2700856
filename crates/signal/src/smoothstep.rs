//! Soft thresholds.

use ridgepair_core::Interval;

/// 0 up to `from`, 1 from `to`, and a smooth curve between. `from` may be the larger.
#[inline]
pub fn smoothstep(value: f32, from: f32, to: f32) -> f32 {
    let fraction = ((value - from) / (to - from)).clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

/// [`smoothstep`] from `interval.min` to `interval.max`.
#[inline]
pub fn smoothstep_over(value: f32, interval: Interval) -> f32 {
    smoothstep(value, interval.min, interval.max)
}
