//! Replacements written as links.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    Markdown,
    Wiki,
    Html,
}

fn each(text: &str, special: &str, escape: impl Fn(char) -> String) -> String {
    text.chars()
        .map(|character| if special.contains(character) { escape(character) } else { character.to_string() })
        .collect()
}

fn entity(character: char) -> String {
    match character {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '"' => "&quot;".to_owned(),
        other => format!("&#{};", u32::from(other)),
    }
}

impl Style {
    pub(super) fn link(self, text: &str, url: &str) -> String {
        // A link that runs code when it is followed is no link.
        let scheme = url.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
        let url = if matches!(scheme.as_deref(), Some("javascript" | "vbscript" | "data")) { "" } else { url };
        match self {
            Style::Plain => text.to_owned(),
            Style::Markdown => {
                let target = each(url, " ()<>\\\"", |character| format!("%{:02X}", u32::from(character)));
                format!("[{}]({target})", each(text, "\\[]<>*`", |character| format!("\\{character}")))
            }
            Style::Wiki => format!("[[{}]]", each(text, "[]|<>", entity)),
            Style::Html => format!("<a href=\"{}\">{}</a>", each(url, "&<>\"'", entity), each(text, "&<>\"'", entity)),
        }
    }
}
