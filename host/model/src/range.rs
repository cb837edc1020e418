//! Checking a number that a caller has given.

use std::ops::RangeInclusive;

use crate::{Code, Result};

pub fn in_range<T: PartialOrd + std::fmt::Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Code::InvalidArgument.because(format!(
        "{name} must be from {} to {}, not {value}.",
        range.start(),
        range.end()
    )))
}
