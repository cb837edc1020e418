use pillion_text::{Block, Container, Extent, PageText};

/// Builds a page from an outline, in which a line's indent is its depth. A line is `tag`, `tag.class` or
/// `tag@role`, and for a block also its text and its length. The text of an `a` is a link's.
fn page(outline: &str) -> PageText {
    let mut page = PageText::default();
    let mut open: Vec<usize> = Vec::new();
    for line in outline.lines() {
        open.truncate(line.len() - line.trim_start().len());
        let mut words = line.split_whitespace();
        let element = words.next().unwrap();
        let (element, role) = element.split_once('@').unwrap_or((element, ""));
        let (tag, classes) = element.split_once('.').unwrap_or((element, ""));
        let (container, start) = (page.containers.len(), page.blocks.len());
        page.containers.push(Container {
            parent: open.last().copied(),
            start,
            tag: tag.into(),
            role: role.into(),
            classes: classes.into(),
            beside: matches!(role, "navigation" | "contentinfo"),
            modal: role == "dialog",
            ..Container::default()
        });
        open.push(container);
        if let (Some(text), Some(length)) = (words.next(), words.next()) {
            let length = length.parse().unwrap();
            let in_links = if tag == "a" { length } else { 0 };
            page.blocks.push(Block { container, text: text.into(), length, in_links, in_controls: 0 });
        }
        for &at in &open {
            page.containers[at].end = page.blocks.len();
        }
    }
    page
}

#[test]
fn the_main_text_is_chosen() {
    const STORY: &str = " div\n  h1 title 20\n  p one 900\n  p two 900\n  p three 900";
    const ALL: &str = "title one two three";
    let cases = [
        ("names", format!("div.mainMenu home 40\n{STORY}\n div.site-footer legal 300"), Extent::MainText, ALL),
        ("a layout's class", format!("a home 9\n{}", STORY.replace("div", "div.page-footer-wrap")), Extent::MainText, ALL),
        ("comments", format!("a home 9\n{STORY}\n div.comments\n  p first 300\n  p second 300"), Extent::MainText, ALL),
        ("a repeat at the end", format!("a home 9\n{STORY}\n div\n  p one 900"), Extent::MainText, ALL),
        ("cookies", format!("a home 9\n{STORY}\n div@dialog cookies 200"), Extent::MainText, ALL),
        ("a dialog", format!("a home 9\n{STORY}\n div@dialog order 20"), Extent::Dialog, "order"),
        (
            "a thread",
            "h1 title 20\n div\n  div.comment\n   a.author ann 3\n   p one 600\n  div.comment\n   a.author bob 3\n   p two 600".into(),
            Extent::MainText,
            "title ann one bob two",
        ),
        (
            "a thread with a long first post",
            "h1 title 20\n div.message\n  p one 3000\n  p two 3000\n div.comments\n  div.message\n   p three 200\n  div.message\n   p four 200\n div.share link 9".into(),
            Extent::MainText,
            "title one two three four",
        ),
        (
            "comments before the teaser of another post",
            format!("a home 9\n{}\n div.comments\n  p first 300\n  p second 300\n div.post\n  a other 40", STORY.replace("div", "div.post")),
            Extent::MainText,
            ALL,
        ),
        (
            "a short page",
            "nav@navigation home 9\n div.banner saved 9\n p one 400\n div.share link 9".into(),
            Extent::Whole,
            "saved one link",
        ),
        (
            "an application",
            "div.toolbar save 9\n p help 400\n div@grid rows 3000\n div.footer total 9".into(),
            Extent::Whole,
            "save help rows total",
        ),
        ("only a menu", "nav@navigation home 9".into(), Extent::Whole, "home"),
        ("no text", "div".into(), Extent::Whole, ""),
    ];
    for (name, outline, extent, expected) in cases {
        let page = page(&format!("body\n {outline}"));
        let choice = page.choose();
        let kept = page.blocks.iter().zip(&choice.kept).filter(|(_, is_kept)| **is_kept);
        let texts: Vec<_> = kept.map(|(block, _)| block.text.as_str()).collect();
        assert_eq!((choice.extent, texts.join(" ").as_str()), (extent, expected), "{name}");
    }
}

#[test]
fn a_little_that_is_left_out_is_not_called_nothing() {
    let choice = page("body\n nav@navigation home 4\n h1 title 20\n p one 9000").choose();
    assert_eq!(choice.percent_left_out, 1);
}
