//! Which element a step means, when it has several ways to find it and the site has changed.

/// What one way finds now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding<T> {
    Nothing,
    One(T),
    Several,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    /// Every way finds the same element.
    All,
    /// The site has changed, and the way at this place finds the element.
    Enough(usize),
    NoneFinds,
    Disputed,
    /// Only by its other ways could the element of a commit be found.
    Guess,
}

/// The first way goes by the element's words, where it has any. Those say what a press will do, so a commit needs them.
pub fn agreement<T: PartialEq>(findings: &[Finding<T>], is_commit: bool) -> Agreement {
    let Some(first) = findings.iter().position(|finding| matches!(finding, Finding::One(_))) else {
        return Agreement::NoneFinds;
    };
    let agreeing = findings.iter().filter(|finding| **finding == findings[first]).count();
    let finding = findings.iter().filter(|finding| matches!(finding, Finding::One(_))).count();
    let outvotes = first == 0 && !is_commit && agreeing > finding - agreeing;
    if agreeing == findings.len() {
        Agreement::All
    } else if agreeing < finding && !outvotes {
        Agreement::Disputed
    } else if is_commit && first > 0 {
        Agreement::Guess
    } else {
        Agreement::Enough(first)
    }
}

#[cfg(test)]
mod tests {
    use super::Agreement::*;
    use super::Finding::*;
    use super::*;

    #[test]
    fn a_step_goes_on_only_where_its_ways_agree() {
        let cases: &[(&[Finding<char>], [Agreement; 2])] = &[
            (&[One('a'), One('a'), One('a')], [All, All]),
            (&[One('a'), Nothing, One('a')], [Enough(0), Enough(0)]),
            (&[Nothing, One('a'), One('a')], [Enough(1), Guess]),
            (&[Nothing, Nothing, One('a')], [Enough(2), Guess]),
            (&[Several, One('a'), One('a')], [Enough(1), Guess]),
            (&[One('a'), One('b'), One('a')], [Enough(0), Disputed]),
            (&[One('a'), One('b'), One('b')], [Disputed, Disputed]),
            (&[One('a'), One('b')], [Disputed, Disputed]),
            (&[Nothing, One('a'), One('b')], [Disputed, Disputed]),
            (&[Nothing, Several], [NoneFinds, NoneFinds]),
        ];
        for (findings, wanted) in cases {
            assert_eq!([agreement(findings, false), agreement(findings, true)], *wanted, "{findings:?}");
        }
    }
}
