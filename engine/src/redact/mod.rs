//! The one secret scrubber, for everything that is logged or leaves the process.

#[cfg(feature = "binary")]
pub mod prose;

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde_json::Value;

const MASK: &str = "[redacted]";

/// A kind of secret. The last group of `expression` that takes part in a match is masked.
struct Secret {
    /// A quick look at the text in lower case. Compiling an expression would double the hook's time.
    is_possible: fn(&str) -> bool,
    expression: &'static str,
}

const SECRETS: [Secret; 15] = [
    Secret {
        is_possible: |text| text.contains("private key"),
        expression: r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z))",
    },
    Secret {
        is_possible: |text| text.contains("://") && text.contains('@'),
        expression: r#"://[^/\s:@'"]*:([^/\s'"]+|[^\s'"\d][^\s'"]*)@|://([A-Za-z0-9_-]{20,})@"#,
    },
    Secret {
        is_possible: |text| {
            let starts = [
                "sk-",
                "sk_",
                "rk_",
                "gh",
                "github_pat_",
                "glpat-",
                "xox",
                "akia",
                "asia",
                "aiza",
                "npm_",
                "pypi-",
                "hf_",
                "eyj",
                "hvs.",
            ];
            let words = text
                .split(|character: char| !character.is_ascii_alphanumeric() && !matches!(character, '_' | '-' | '.'));
            words.filter(|word| word.len() >= 15).any(|word| {
                starts
                    .iter()
                    .any(|start| word.match_indices(start).any(|(at, _)| !word[..at].ends_with(char::is_alphanumeric)))
            })
        },
        expression: r"\b(sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{30,}|hf_[A-Za-z0-9]{30,}|hvs\.[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    },
    Secret {
        is_possible: |text| has_any(text, &["authorization", "bearer ", "cookie:"]),
        expression: r#"(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token)\s+)?([^\s"'\\]+)|\bbearer +([\w.~+/=-]{12,})|cookie: *([^\r\n"']+)"#,
    },
    // A label in prose or Markdown.
    Secret {
        is_possible: |text| {
            let labels = ["password", "passphrase", "secret", "token", "key"];
            let marked_up = |label: &&str| {
                text.match_indices(label).any(|(at, _)| {
                    let rest = &text[at + label.len()..];
                    ["*", "`", ":*", ": *", ": `", " |", " is `"].iter().any(|mark| rest.starts_with(mark))
                })
            };
            labels.iter().any(marked_up) || has_any(text, &["api key", "access key", "secret key"])
        },
        expression: r"(?i)(?:password|passphrase|secret|token|(?:api|access|secret)[ _-]?key)(?:[*`]*:[*` \t]*|[*`]* \| [*`]*| is `)([^\s*`|$\[]*[0-9][^\s*`|]{3,}|[^\s*`|$\[]{3,}[0-9][^\s*`|]*)",
    },
    // A name with such a word at or near its end. `max_tokens=5` and `token_count` do not count.
    Secret {
        is_possible: |text| {
            let mut names =
                text.match_indices(['=', ':']).map(|(at, _)| text[..at].trim_end_matches([' ', '\t', '"', '\'', '\\']));
            let ends = [
                "password",
                "passwd",
                "passphrase",
                "pass",
                "_pwd",
                "secret",
                "token",
                "key",
                "key_base",
                "credential",
                "credentials",
                "sig",
                "signature",
            ];
            names.any(|name| {
                ends.iter()
                    .any(|end| name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_').ends_with(end))
            })
        },
        expression: r#"(?i)(?:password|passwd|passphrase|(?:\b|_)pass|_pwd|secret|token|api-?key|[_?&-]key|key_base|credentials?|[?&-]sig(?:nature)?)(?:_?\d+)?\\?["']?(?:=|\s*:[ \t]*|[ \t]+=[ \t]+)(?:\\?"([^"]+?)\\?"|'([^']+)'|([^\s"'&;|,)}$=:*][^\s"'&;|)}]*|\*+[^\s"'&;|)}*][^\s"'&;|)}]*))"#,
    },
    Secret {
        is_possible: |text| {
            let mut options =
                text.split_ascii_whitespace().filter(|word| word.contains("--") || word.contains("_secret_"));
            options.any(|option| {
                ["password", "passphrase", "secret", "token", "key"].iter().any(|end| option.ends_with(end))
            })
        },
        expression: r#"(?i)(?:--[\w-]*(?:password|passphrase|secret|token|api-key|access-key)|\b\w+_secret_access_key)[ \t]+(?:"([^"]+)"|'([^']+)'|([^\s"'&;|$-][^\s"'&;|]*))"#,
    },
    Secret {
        is_possible: |text| text.contains("curl ") && has_any(text, &[" -u", " --user"]),
        expression: r#"\s(?:-u|--user)[ =]*["']?[^\s:"']+:([^\s"']+)"#,
    },
    // Programs that take a password in a short option.
    Secret {
        is_possible: |text| {
            has_any(text, &[" -p", " -a "])
                && has_any(text, &["mysql", "mariadb", "sshpass", " login ", "redis-cli", "mongo", "sqlcmd"])
        },
        expression: r#"(?:(?:mysql|mariadb)\w*\s[^\n;|&]*?-p|(?:sshpass|login|mongo\w*)\s(?:[^\n;|&]*?\s)?-p\s*|sqlcmd\s(?:[^\n;|&]*?\s)?-P\s*|redis-cli\s(?:[^\n;|&]*?\s)?-a\s+)(?:"([^"]+)"|'([^']+)'|([^\s"']+))"#,
    },
    // Commands whose purpose is to set or pass on a secret.
    Secret {
        is_possible: |text| has_any(text, &["secret set", "_authtoken ", "password '", "identified by"]),
        expression: r#"(?i)(?:secret set\s[^\n;|&]*?(?:--body|-b)[ =]*|_authToken\s+)(?:"([^"]+)"|'([^']+)'|([^\s"']+))|(?:password|identified by) '([^']+)'"#,
    },
    Secret {
        is_possible: |text| has_any(text, &["--password-stdin", "--with-token", "secret set"]),
        expression: r#"(?:echo|printf)\s+([^|\n$]+?)\s*\|[^|\n;]*(?:--password-stdin|--with-token|secret set)"#,
    },
    // Programs that read a password from their input.
    Secret {
        is_possible: |text| {
            has_any(text, &["|", "<<<"]) && has_any(text, &["sudo -", "passwd", "--passphrase-fd", "--password-stdin"])
        },
        expression: r#"(?:echo|printf)\s+([^|\n$]+?)\s*\|\s*(?:sudo(?:\s+(?:-[gpu]\s+\S+|-\S+))*?\s+(?:-[A-Za-z]*S|--stdin)|[^|\n;]*(?:chpasswd|passwd --stdin|--passphrase-fd))|(?:sudo(?:\s+(?:-[gpu]\s+\S+|-\S+))*?\s+(?:-[A-Za-z]*S|--stdin)|chpasswd|--passphrase-fd|--password-stdin)[^|\n;&<]*<<<\s*(?:"([^"$]+)"|'([^']+)'|([^\s"'$;&|]+))"#,
    },
    // A service's own header, or a long value called `auth`.
    Secret {
        is_possible: |text| {
            let mut names =
                text.match_indices(['=', ':']).map(|(at, _)| text[..at].trim_end_matches(['"', '\'', '\\']));
            names.any(|name| name.ends_with("auth")) || has_any(text, &["x-auth", "-auth-", "x-session"])
        },
        expression: r#"(?i)\bx-(?:\w+-)*(?:auth|authentication|session)(?:-\w+)*\\?["']?:[ \t]*\\?["']?(?:(?:bearer|basic|token) +)?([^\s"'\\$][^\s"'\\]*)|(?:\b|_)auth\\?["']?[:=][ \t]*\\?["']?([A-Za-z0-9+]{16}[\w+/=-]*)"#,
    },
    // An XML element.
    Secret {
        is_possible: |text| {
            let mut names = text.split("</").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
            let ends = ["password", "passwd", "passphrase", "secret", "token", "key"];
            names.any(|name| ends.iter().any(|end| name.ends_with(end)))
        },
        expression: r"(?i)>\s*(<!\[CDATA\[[^\n]*?\]\]>|[^\s<>$][^<>\n]*?)\s*</[\w:.-]*(?:password|passwd|passphrase|secret|token|(?:api|access|private|secret)[_-]?key)>",
    },
    Secret {
        is_possible: |text| has_any(text, &["hooks.slack.com/", "/api/webhooks/"]),
        expression: r"(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]+)",
    },
];

fn has_any(text: &str, hints: &[&str]) -> bool {
    hints.iter().any(|hint| text.contains(hint))
}

static COMPILED: [OnceLock<Regex>; SECRETS.len()] = [const { OnceLock::new() }; SECRETS.len()];

/// `text` with keys, tokens and passwords masked. Paths, hashes, UUIDs and counts stay.
pub fn redact(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let mut redacted = Cow::Borrowed(text);
    for (secret, compiled) in SECRETS.iter().zip(&COMPILED) {
        if !(secret.is_possible)(&lower) {
            continue;
        }
        let regex = compiled.get_or_init(|| {
            RegexBuilder::new(secret.expression).unicode(false).build().expect("a test compiles each expression")
        });
        if let Cow::Owned(masked) = regex.replace_all(redacted.as_bytes(), mask) {
            redacted = Cow::Owned(String::from_utf8_lossy(&masked).into_owned());
        }
    }
    redacted
}

fn mask(found: &Captures<'_>) -> Vec<u8> {
    let whole = found.get_match();
    let secret = found.iter().flatten().last().unwrap_or(whole);
    let (start, end) = (secret.start() - whole.start(), secret.end() - whole.start());
    [&whole.as_bytes()[..start], MASK.as_bytes(), &whole.as_bytes()[end..]].concat()
}

/// Masks secrets at every depth: in each string, and whole under a key that names one. Token counts stay.
pub fn redact_json(value: &Value) -> Value {
    const SECRET_NAMES: [&str; 10] = [
        "authorization",
        "cookie",
        "password",
        "passwd",
        "passphrase",
        "secret",
        "credential",
        "apikey",
        "privatekey",
        "accesskey",
    ];
    let member = |(key, value): (&String, &Value)| {
        let name = key.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
        let is_secret = SECRET_NAMES.iter().any(|secret| name.contains(secret))
            || (name.contains("token") && (name.ends_with("token") || has_text(value)));
        (redact(key).into_owned(), if is_secret && !value.is_null() { MASK.into() } else { redact_json(value) })
    };
    match value {
        Value::String(text) => redact(text).into(),
        Value::Array(items) => items.iter().map(redact_json).collect(),
        Value::Object(members) => Value::Object(members.iter().map(member).collect()),
        other => other.clone(),
    }
}

fn has_text(value: &Value) -> bool {
    match value {
        Value::String(text) => text.len() > 10 || text.parse::<u64>().is_err(),
        Value::Array(items) => items.iter().any(has_text),
        Value::Object(members) => members.values().any(has_text),
        _ => false,
    }
}
