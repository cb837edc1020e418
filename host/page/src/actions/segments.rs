//! Fields that take a value in parts: split codes, and dates and times, native or built by a script.

use pillion_model::{Code, Result, brief};

use crate::actions::typing::Pace;
use crate::{Line, Permit, Turn, collector};

/// A text as the segments of a field take it: in their order, joined by spaces, with no leading zeros. `greatest` has
/// each segment's highest value, which tells where the parts of an ISO date go.
pub(crate) fn arrange(text: &str, greatest: &[f64]) -> Result<String> {
    let is_iso =
        text.len() >= 10 && text.bytes().take(8).map(|byte| byte == b'-').eq((0..8).map(|at| at == 4 || at == 7));
    let splits = |c: char| !c.is_alphanumeric() || is_iso && c == 'T';
    let mut parts: Vec<_> = text.split(splits).filter(|part| !part.is_empty()).collect();
    // An ISO time counts to 24, where the field may count to 12 and have a part for the half of the day.
    let on_dial;
    if parts.len() + 1 == greatest.len()
        && text.contains(':')
        && let Some(at) = greatest.iter().rposition(|&max| max == 12.0)
        && let Some(Ok(hour @ 0..24)) = parts.get(at).map(|part| part.parse::<u8>())
    {
        on_dial = ((hour + 11) % 12 + 1).to_string();
        parts[at] = &on_dial;
        parts.push(if hour < 12 { "AM" } else { "PM" });
    }
    if parts.len() != greatest.len() && !parts.is_empty() {
        return Err(Code::InvalidArgument
            .because(format!("The field has {} parts, and {} has {}.", greatest.len(), brief(text), parts.len()))
            .hint("Write it as the field shows it, or type into one part."));
    }
    if is_iso && let [year, month, day, ..] = parts[..] {
        let pick = |&max: &f64| match max {
            ..=13.0 => month,
            ..=31.0 => day,
            _ => year,
        };
        let date: Vec<_> = greatest[..3].iter().map(pick).collect();
        if [year, month, day].iter().all(|part| date.contains(part)) {
            parts.splice(..3, date);
        }
    }
    let plain = |part: &str| part.parse::<u64>().map_or_else(|_| part.into(), |number| number.to_string());
    Ok(parts.into_iter().map(plain).collect::<Vec<_>>().join(" "))
}

fn format_of((input_type, min, max, step): (String, f64, f64, f64)) -> String {
    match input_type.as_str() {
        "date" => "YYYY-MM-DD".into(),
        "time" => "HH:MM".into(),
        "datetime-local" => "YYYY-MM-DDTHH:MM".into(),
        "month" => "YYYY-MM".into(),
        "week" => "YYYY-Www".into(),
        "color" => "#rrggbb".into(),
        _ => format!("a number from {min} to {max} in steps of {step}"),
    }
}

impl Turn<'_> {
    async fn parts_of(&self, line: &Line) -> Result<Vec<Line>> {
        let nodes = self.ask(&line.frame, collector::boxes_of(line.id())).await?.unwrap_or_default();
        Ok(nodes.into_iter().map(|node| self.line(node, &line.frame)).collect())
    }

    /// Types each text into its part. A part that gets none is emptied.
    async fn fill_parts(&mut self, parts: Vec<Line>, permit: &Permit, texts: Vec<String>) -> Result<()> {
        for (at, part) in parts.iter().enumerate() {
            self.focus(part, "all").await?;
            match texts.get(at) {
                Some(text) => self.key_in(part, permit, text, Pace::Frames).await?,
                None => self.chord(permit, "Delete").await?,
            }
        }
        Ok(())
    }

    pub(crate) async fn fill_boxes(&mut self, line: &Line, permit: &Permit, code: &str) -> Result<()> {
        let boxes = self.parts_of(line).await?;
        let code: Vec<_> = code.chars().filter(|c| !c.is_whitespace() && *c != '-').map(String::from).collect();
        if code.len() > boxes.len() {
            return Err(Code::InvalidArgument
                .because(format!("The code has {} characters, but there are {} boxes.", code.len(), boxes.len()))
                .hint("Check it."));
        }
        self.fill_parts(boxes, permit, code).await
    }

    /// `text` is as [`arrange`] gives it.
    pub(crate) async fn fill_segments(&mut self, line: &Line, permit: &Permit, text: &str) -> Result<()> {
        // One digit leaves some fields waiting for a second.
        let padded = |part: &str| {
            if part.parse::<u8>().is_ok() { format!("{part:0>2}") } else { part.replace("AM", "A").replace("PM", "P") }
        };
        self.fill_parts(self.parts_of(line).await?, permit, text.split_whitespace().map(padded).collect()).await
    }

    pub(crate) async fn set_picker(&mut self, _: &Permit, line: &Line, value: &str) -> Result<()> {
        self.focus(line, "keep").await?;
        self.acted = true;
        let Some(picker) = self.ask_about(&line.frame, collector::set_picker(line.id(), value)).await? else {
            return Ok(());
        };
        let (label, value, format) = (line.label(), brief(value), format_of(picker));
        Err(Code::NotCommitted.because(format!("{label} rejects {value}, and keeps its value. It takes {format}.")))
    }
}

#[cfg(test)]
mod tests {
    use super::{arrange, format_of};

    #[test]
    fn a_picker_names_the_format_that_it_takes() {
        for (input_type, format) in [("week", "YYYY-Www"), ("range", "a number from 0 to 10 in steps of 0.5")] {
            assert_eq!(format_of((input_type.into(), 0.0, 10.0, 0.5)), format);
        }
    }

    #[test]
    fn an_iso_date_follows_the_order_of_the_field() {
        let (american, german) = ([12.0, 31.0, 9999.0], [30.0, 12.0, 9999.0, 23.0, 59.0]);
        assert_eq!(arrange("2031-02-08", &american).unwrap(), "2 8 2031");
        assert_eq!(arrange("02/08/2031", &american).unwrap(), "2 8 2031");
        assert_eq!(arrange("2031-02-08T09:00", &german).unwrap(), "8 2 2031 9 0");
        assert_eq!(arrange("17:05", &[12.0, 59.0, 0.0]).unwrap(), "5 5 PM");
        assert_eq!(arrange("2031-02-08T00:30", &[12.0, 31.0, 9999.0, 12.0, 59.0, 0.0]).unwrap(), "2 8 2031 12 30 AM");
        assert!(arrange("2031-02", &american).is_err());
    }
}
