//! Checking a number that a caller has given.

use std::ops::RangeInclusive;

use crate::{Code, Result};

pub fn in_range<T: PartialOrd + std::fmt::Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(Code::InvalidArgument.because(format!("{name} must be from {least} to {most}, not {value}.")))
}
