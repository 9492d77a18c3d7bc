//! Whether SQL destroys data, going by its keywords outside strings and comments.

pub fn destroys_data(sql: &str) -> bool {
    let code = code_only(sql).replace('=', " = ");
    let statements: Vec<Vec<&str>> = code.split(';').map(|it| it.split_whitespace().collect()).collect();
    let statements: Vec<&[&str]> = statements.iter().map(Vec::as_slice).filter(|words| !words.is_empty()).collect();
    match &statements[..] {
        // MySQL commits at any other statement, so only changes to rows are sure to be taken back.
        [["begin", ..], tried @ .., ["rollback"]]
            if tried.iter().all(|words| matches!(words[0], "select" | "insert" | "update" | "delete")) =>
        {
            false
        }
        statements => statements.iter().any(|words| is_destructive(words)),
    }
}

fn is_destructive(words: &[&str]) -> bool {
    const HOLDERS: [&str; 7] = ["table", "database", "schema", "keyspace", "owned", "tablespace", "column"];
    let takes_all_rows = || {
        matches!(words, [.., "where", "true" | "1"] | [.., "where", "1", "=", "1"])
            || !words.iter().any(|word| matches!(*word, "where" | "limit" | "using" | "join"))
    };
    match words {
        ["drop", kind, ..] => HOLDERS.contains(kind),
        ["truncate", _, ..] => true,
        ["delete", "from", ..] | ["update", _, "set", ..] => takes_all_rows(),
        ["alter", "table", ..] => words.windows(2).any(|pair| matches!(pair, ["drop", "column" | "partition"])),
        _ => false,
    }
}

/// The text in lower case, with each string or quoted name reduced to `?` and comments to a space.
fn code_only(sql: &str) -> String {
    let (mut code, mut rest) = (String::new(), sql);
    while let Some(character) = rest.chars().next() {
        let after = &rest[character.len_utf8()..];
        let (end, stand_in) = match character {
            '\'' | '"' | '`' => (&rest[..1], " ? "),
            '-' if after.starts_with('-') => ("\n", " "),
            '/' if after.starts_with('*') => ("*/", " "),
            // A client's own command, such as `\c app` or `.mode csv`, ends with its line.
            '\\' | '.' if code.is_empty() || code.ends_with(['\n', ';']) => ("\n", ";"),
            _ => {
                code.push(if character == '(' { ' ' } else { character.to_ascii_lowercase() });
                rest = after;
                continue;
            }
        };
        code.push_str(stand_in);
        rest = after.split_once(end).map_or("", |(_, rest)| rest);
    }
    code
}
