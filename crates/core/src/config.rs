//! Configuration structs whose fields have a default and a valid range.

use std::fmt::Debug;
use std::ops::RangeInclusive;

/// A configuration parameter with an invalid value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid configuration: {parameter} {reason}")]
pub struct InvalidConfig {
    /// The parameter's path, such as `latent.stft.block_size`.
    pub parameter: String,
    /// The violated constraint.
    pub reason: String,
}

impl InvalidConfig {
    /// Fails with `parameter` and `reason` unless `condition` holds.
    pub fn ensure(condition: bool, parameter: &str, reason: &str) -> Result<(), Self> {
        if condition {
            return Ok(());
        }
        Err(Self { parameter: parameter.to_owned(), reason: reason.to_owned() })
    }

    /// Fails unless `value` is in `range`. NaN is in no range.
    pub fn check_range<T: PartialOrd + Debug>(
        parameter: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        Self::ensure(false, parameter, &format!("is {value:?}, expected a value in {range:?}"))
    }

    /// Prefixes the parameter's path with the field `parent`.
    pub fn nested_in(self, parent: &str) -> Self {
        Self { parameter: format!("{parent}.{}", self.parameter), ..self }
    }
}

/// Parameters that can be validated. Constructors of stages call [`validate`](Self::validate).
pub trait Config {
    /// Returns the first invalid parameter as an error.
    fn validate(&self) -> Result<(), InvalidConfig> {
        Ok(())
    }
}

impl Config for bool {}

impl<T: Config, const N: usize> Config for [T; N] {
    fn validate(&self) -> Result<(), InvalidConfig> {
        self.iter().try_for_each(T::validate)
    }
}

impl<T: Config> Config for Option<T> {
    fn validate(&self) -> Result<(), InvalidConfig> {
        self.as_ref().map_or(Ok(()), T::validate)
    }
}

/// A closed interval, such as the two thresholds of a smooth step.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interval {
    /// The lower end.
    pub min: f32,
    /// The upper end.
    pub max: f32,
}

impl Interval {
    /// The interval from `min` to `max`.
    pub const fn new(min: f32, max: f32) -> Self {
        Self { min, max }
    }

    /// Whether `value` is from `min` to `max`.
    pub fn contains(self, value: f32) -> bool {
        (self.min..=self.max).contains(&value)
    }
}

impl Config for Interval {
    fn validate(&self) -> Result<(), InvalidConfig> {
        InvalidConfig::check_range("min", self.min, -1e9..=1e9)?;
        InvalidConfig::check_range("max", self.max, self.min.next_up()..=1e9)
    }
}

/// Defines a serialisable struct with `Default` and [`Config`], from one line for each field.
///
/// A field is `name: Type = default, valid_range;`. Without a range, its type must implement
/// [`Config`]. A trailing `check = function;` validates constraints between fields. The calling
/// crate must depend on `serde`.
///
/// ```
/// use ridgepair_core::{Config, define_config};
///
/// define_config! {
///     /// Parameters of a filter.
///     pub struct FilterConfig {
///         /// The standard deviation, in pixels.
///         sigma: f32 = 2.0, 0.1..=50.0;
///     }
/// }
///
/// assert!(FilterConfig::default().validate().is_ok());
/// assert_eq!(FilterConfig { sigma: f32::NAN }.validate().unwrap_err().parameter, "sigma");
/// ```
#[macro_export]
macro_rules! define_config {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $($(#[$field_attribute:meta])* $field:ident: $type:ty = $default:expr $(, $range:expr)?;)*
        }
        $(check = $check:expr;)?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(
                $(#[$field_attribute])*
                #[doc = ""]
                #[doc = concat!("Default: `", stringify!($default), "`." $(, " Range: `", stringify!($range), "`.")?)]
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::Config for $name {
            fn validate(&self) -> ::std::result::Result<(), $crate::InvalidConfig> {
                $($crate::define_config!(@validate $field, self.$field $(, $range)?)?;)*
                $($check(self)?;)?
                Ok(())
            }
        }
    };
    (@validate $field:ident, $value:expr, $range:expr) => {
        $crate::InvalidConfig::check_range(stringify!($field), $value, $range)
    };
    (@validate $field:ident, $value:expr) => {
        $crate::Config::validate(&$value).map_err(|error| error.nested_in(stringify!($field)))
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    define_config! {
        pub struct InnerConfig {
            count: usize = 3, 1..=9;
        }
    }

    define_config! {
        pub struct OuterConfig {
            scale: f32 = 1.0, 0.5..=2.0;
            inner: Option<InnerConfig> = None;
        }
    }

    #[test]
    fn error_names_the_nested_parameter_and_its_range() {
        let config: OuterConfig = serde_json::from_str(r#"{"inner": {"count": 0}}"#).unwrap();
        assert_eq!(config.scale, 1.0);
        assert_eq!(
            config.validate().unwrap_err().to_string(),
            "invalid configuration: inner.count is 0, expected a value in 1..=9"
        );
    }

    #[test]
    fn unknown_field_is_rejected() {
        assert!(serde_json::from_str::<OuterConfig>(r#"{"scal": 1.0}"#).is_err());
    }
}
