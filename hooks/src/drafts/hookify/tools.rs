//! The names of tools in hookify's files, as our kinds of tool.

use super::differences::Differences;

const KINDS: [(&str, &[&str]); 8] = [
    ("shell", &["bash"]),
    ("write", &["write"]),
    ("edit", &["edit", "multiedit", "notebookedit", "update"]),
    ("read", &["read"]),
    ("search", &["grep", "glob"]),
    ("fetch", &["webfetch"]),
    ("web-search", &["websearch"]),
    ("agent", &["task", "agent"]),
];

/// `matcher` has names, or patterns for MCP tools, joined by `|`.
pub fn kinds(matcher: &str, differences: &mut Differences) -> Result<Vec<String>, String> {
    let mut kinds = Vec::new();
    for name in names(matcher) {
        let known = KINDS.iter().find(|(_, names)| names.contains(&&*name.to_lowercase()));
        match known.map(|(kind, _)| kind.to_string()).or_else(|| mcp_pattern(name)) {
            Some(kind) if kinds.contains(&kind) => {}
            Some(kind) => kinds.push(kind),
            None => differences.add(format!("no rule can be about the tool `{name}`, so that is left out")),
        }
    }
    if kinds.is_empty() { Err(format!("no rule can be about the tool `{matcher}`")) } else { Ok(kinds) }
}

/// Cuts at each `|` or comma that is outside brackets, apart from those around the whole list.
fn names(matcher: &str) -> Vec<&str> {
    let list = matcher.trim_start_matches('^').trim_end_matches('$');
    let list = list.strip_prefix(['(', '[']).and_then(|inner| inner.strip_suffix([')', ']'])).unwrap_or(list);
    let mut depth = 0;
    let is_cut = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && matches!(character, '|' | ',')
    };
    let names = list.trim_start_matches("?:").split(is_cut).map(|name| name.trim_matches([' ', '"', '\'', '^', '$']));
    names.filter(|name| !name.is_empty()).collect()
}

fn mcp_pattern(name: &str) -> Option<String> {
    let rest = name.strip_prefix("mcp__")?;
    let wildcard = rest.replace(".*", "*").replace(".+", "*");
    if wildcard.contains(['(', '[', '\\', '?', '+', '.']) {
        return Some(format!("re:^mcp:{}", rest.replace("__", "/")));
    }
    Some(match wildcard.split_once("__") {
        Some((server, "")) => format!("mcp:{server}/*"),
        Some((server, tool)) => format!("mcp:{server}/{tool}"),
        None => format!("mcp:{}*", wildcard.trim_end_matches('*')),
    })
}
