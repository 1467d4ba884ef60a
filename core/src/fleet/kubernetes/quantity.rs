//! Kubernetes' quantities and Go's durations, in whole numbers.

use core::time::Duration;

use crate::node::MAX_FIGURE;

/// A non-negative quantity such as `250m`, `1.5Gi` or `12e6`, times 10^`scale`, rounded up.
pub(super) fn amount(text: &str, scale: i32) -> Option<u64> {
    let (digits, exponent, suffix) = decimal(text.strip_prefix('+').unwrap_or(text))?;
    let (factor, power): (u128, i32) = match suffix {
        "n" => (1, -9),
        "u" => (1, -6),
        "m" => (1, -3),
        "" => (1, 0),
        "k" => (1, 3),
        "M" => (1, 6),
        "G" => (1, 9),
        "T" => (1, 12),
        "P" => (1, 15),
        "Ki" => (1 << 10, 0),
        "Mi" => (1 << 20, 0),
        "Gi" => (1 << 30, 0),
        "Ti" => (1 << 40, 0),
        "Pi" => (1 << 50, 0),
        _ => (1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    let exponent = exponent.checked_add(power)?.checked_add(scale)?;
    shifted(digits.checked_mul(factor)?, exponent).filter(|amount| *amount <= MAX_FIGURE)
}

/// A duration as Go prints one of a second or more: `15.2s`, `1m0s`.
pub(super) fn duration(mut text: &str) -> Option<Duration> {
    let mut millis = 0_u64;
    while !text.is_empty() {
        let (digits, exponent, rest) = decimal(text)?;
        let (unit, rest) =
            rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let unit = match unit {
            "h" => 3_600_000,
            "m" => 60_000,
            "s" => 1000,
            "ms" => 1,
            _ => return None,
        };
        millis = millis.checked_add(shifted(digits.checked_mul(unit)?, exponent)?)?;
        text = rest;
    }
    Some(Duration::from_millis(millis))
}

/// Splits `12.5Mi` into 125, the exponent -1 and `Mi`.
fn decimal(text: &str) -> Option<(u128, i32, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, rest) = text.split_at(end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = [whole, fraction].concat().parse().ok()?;
    Some((digits.into(), i32::try_from(fraction.len()).ok()?.checked_neg()?, rest))
}

/// `value` times 10^`exponent`, rounded up.
fn shifted(value: u128, exponent: i32) -> Option<u64> {
    let power = 10_u128.checked_pow(exponent.unsigned_abs())?;
    let shifted = if exponent < 0 { value.div_ceil(power) } else { value.checked_mul(power)? };
    shifted.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_scaled_and_rounded_up() {
        for (text, scale, expected) in [
            ("0", 3, 0),
            ("1n", 3, 1),
            ("12345678n", 3, 13),
            ("2500u", 3, 3),
            ("250m", 3, 250),
            ("+1.5", 3, 1500),
            ("2k", 0, 2000),
            ("3M", 0, 3_000_000),
            ("4G", 0, 4_000_000_000),
            ("5T", 0, 5_000_000_000_000),
            ("1P", 0, 1_000_000_000_000_000),
            ("70312Ki", 0, 71_999_488),
            (".5Mi", 0, 524_288),
            ("1.5Gi", 0, 1_610_612_736),
            ("1Ti", 0, 1 << 40),
            ("1Pi", 0, 1 << 50),
            ("12e6", 0, 12_000_000),
            ("12E-1", 0, 2),
        ] {
            assert_eq!(amount(text, scale), Some(expected), "{text}");
        }
    }

    #[test]
    fn other_text_is_no_amount() {
        for text in ["", "-1", "-250m", "m", "1.2.3", "1 Gi", "1gi", "2Pi", "1E", "1e999999999"] {
            assert_eq!(amount(text, 0), None, "{text}");
        }
    }

    #[test]
    fn durations_add_their_units() {
        for (text, millis) in [("15.062s", 15_062), ("1m0s", 60_000), ("1h2m3s4ms", 3_723_004)] {
            assert_eq!(duration(text), Some(Duration::from_millis(millis)), "{text}");
        }
        for text in ["15", "-15s", "s", "15 s", "15µs"] {
            assert_eq!(duration(text), None, "{text}");
        }
    }
}
