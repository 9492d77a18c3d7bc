//! One condition's operator and pattern as our regular expressions.

use super::differences::Differences;
use super::expression::{self, Branch};
use super::rule::{Condition, Field, Operator};

const COMMAND_IN_JSON: &str = r#""command":\s*""#;

/// Ways for the field to match, leaving aside whether the condition is negated.
pub fn branches(condition: &Condition, differences: &mut Differences) -> Result<Vec<Branch>, String> {
    let Condition { operator, pattern, field, .. } = condition;
    // A pattern for the transcript may spell out the JSON around a command, which we match by itself.
    let pattern = &if *field == Field::Transcript { pattern.replace(COMMAND_IN_JSON, "") } else { pattern.clone() };
    let literal = regex::escape(pattern).replace("\\-", "-").replace("\\#", "#").replace("\\&", "&");
    let expression = match operator {
        Operator::Regex => return translated(pattern, differences),
        Operator::Contains if is_meant_as_regex(pattern) => {
            differences
                .add(format!("hookify looks for `{pattern}` letter for letter; it is read as a regular expression"));
            return translated(pattern, differences);
        }
        Operator::Glob => format!("(?:^|/)(?:{})$", pattern.split('|').map(from_glob).collect::<Vec<_>>().join("|")),
        Operator::Contains => literal,
        Operator::Equals => format!("^{literal}$"),
        Operator::StartsWith => format!("^{literal}"),
        Operator::EndsWith => format!("{literal}$"),
    };
    Ok(vec![Branch::of(expression)])
}

fn translated(pattern: &str, differences: &mut Differences) -> Result<Vec<Branch>, String> {
    expression::translate(pattern, differences).map_err(|cause| format!("`{pattern}` cannot be translated: {cause}"))
}

/// `a|b` is a choice, while `| sh` and `a || b` are shell.
fn is_meant_as_regex(pattern: &str) -> bool {
    let is_word = |part: &str| !part.is_empty() && part.trim() == part;
    let is_choice = pattern.contains('|') && pattern.split('|').all(is_word);
    is_choice || [".*", "\\s", "\\.", "\\(", "\\b", "\\w", "\\d"].iter().any(|escape| pattern.contains(escape))
}

fn from_glob(glob: &str) -> String {
    let pattern = regex::escape(glob.trim_start_matches("./"));
    let pattern =
        pattern.replace("\\*\\*/", "(?:.*/)?").replace("\\*\\*", ".*").replace("\\*", "[^/]*").replace("\\?", "[^/]");
    match pattern.split_once("\\{").and_then(|(before, rest)| Some((before, rest.split_once("\\}")?))) {
        Some((before, (choices, after))) => format!("{before}(?:{}){after}", choices.replace(',', "|")),
        None => pattern,
    }
}

/// Whether the condition is only there because hookify needs one.
pub fn always_holds(condition: &Condition) -> bool {
    let everything =
        ["", ".", ".*", ".+", "^", "^.*", "^.*$", "^.+$", "*", "(?s).*", "[\\s\\S]", "[\\s\\S]*", "[\\s\\S]+"];
    let is_pattern = condition.operator == Operator::Regex || condition.pattern.is_empty();
    !condition.is_negated && is_pattern && everything.contains(&&*condition.pattern)
}

/// Whether a pattern for a file's new text is rather about its name, as `\.env$` and `(^|/)dist/` are.
pub fn looks_like_path(pattern: &str) -> bool {
    let plain = pattern.replace("(?i)", "").replace("\\\\", "\\");
    let is_prose_or_code = plain.contains([' ', '=', '"', '\'', '<', ';', '@'])
        || ["\\s", "\\(", "//", "\\*"].iter().any(|it| plain.contains(it));
    let ends_with_extension = regex::Regex::new(r"\\\.[\w|()?:\[\]]+\$").is_ok_and(|ending| ending.is_match(&plain));
    let has_folders = ["(^|/)", "[^/]", r"[/\"].iter().any(|sign| plain.contains(sign));
    !is_prose_or_code && (ends_with_extension || has_folders || plain.starts_with("*."))
}

/// Whether a pattern for a path names a folder that is not inside the project.
pub fn reaches_above_project(pattern: &str, project_name: Option<&str>) -> bool {
    let names_project = project_name.is_some_and(|name| pattern.replace('\\', "").contains(&format!("{name}/")));
    names_project
        || pattern.starts_with("^/")
        || ["/Users/", "/home/", "/root/"].iter().any(|home| pattern.contains(home))
}

/// Whether a pattern for a file's text has anchors that are meant for its lines. `^\s*$` is meant for an empty file.
pub fn is_about_lines(condition: &Condition, branches: &[Branch]) -> bool {
    let has_anchor = condition.pattern.replace("[^", "").replace("\\^", "").replace("\\$", "").contains(['^', '$']);
    let needs_text = |expression: &String| regex::Regex::new(expression).is_ok_and(|regex| !regex.is_match(""));
    condition.operator == Operator::Regex
        && has_anchor
        && !condition.pattern.starts_with("(?m")
        && branches.iter().flat_map(|branch| &branch.required).all(needs_text)
}
