//! Secrets that their own form gives away: vendors' tokens, private keys, and credentials in addresses.

use std::ops::Range;

use memchr::memmem;

use super::names::{is_name_byte, last_name};
use super::{data, values};

const SHORTEST_TOKEN: usize = 16;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in runs(text, SHORTEST_TOKEN, is_name_byte) {
        found.extend(token(text, run));
    }
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        found.extend(credentials(text, at));
    }
    if text.contains("://") {
        for start in data::WEBHOOKS.iter().flat_map(|hook| text.match_indices(hook)).map(|(at, it)| at + it.len()) {
            let path = text[start..].bytes().take_while(|byte| is_name_byte(*byte) || b"/:@".contains(byte));
            found.push(start..start + path.take(512).count());
        }
    }
    if text.contains("PRIVATE KEY") {
        found.extend(memmem::find_iter(text.as_bytes(), "-----BEGIN ").filter_map(|at| private_key(text, at)));
    }
    found
}

/// The stretches of at least `shortest` bytes that all `belong`.
pub fn runs(text: &str, shortest: usize, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while at + shortest <= bytes.len() {
            // From the far end, so that most bytes of short words are never looked at.
            if let Some(gap) = bytes[at..at + shortest].iter().rposition(|byte| !belongs(*byte)) {
                at += gap + 1;
                continue;
            }
            let start = at;
            at += bytes[at..].iter().take_while(|byte| belongs(**byte)).count();
            return Some(start..at);
        }
        None
    })
}

fn token(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let word = &text[run.clone()];
    // A name such as `sk-learn-pipeline-v2` has no long piece with a digit or a capital.
    let is_body = |piece: &str| piece.len() >= 10 && !piece.bytes().all(|byte| byte.is_ascii_lowercase());
    if !word.split(['-', '_', '.']).any(is_body) {
        return None;
    }
    let is_token = |at: &usize| {
        let mut bodies = data::TOKEN_PREFIXES.iter().filter_map(|prefix| word[*at..].strip_prefix(prefix));
        bodies.any(|body| {
            body.len() >= SHORTEST_TOKEN
                && body.bytes().skip(1).any(|byte| !byte.is_ascii_lowercase() && byte.is_ascii_alphanumeric())
        })
    };
    let after_escape = text[..run.start].ends_with('\\').then_some(1);
    let start = [0]
        .into_iter()
        .chain(after_escape)
        .chain(word.find('-').map(|at| at + 1).filter(|at| *at == 1))
        .find(is_token)?;
    Some(run.start + start..run.end)
}

/// The password, or the token that stands for a user, before the `@` at `at`.
fn credentials(text: &str, at: usize) -> Option<Range<usize>> {
    const LONGEST: usize = 512;
    let is_inside = |byte: &u8| !byte.is_ascii_whitespace() && !b"\"'`".contains(byte);
    let start = text.ceil_char_boundary(at - text[..at].bytes().rev().take(LONGEST).take_while(is_inside).count());
    let (word, host) = (&text[start..at], &text[at + 1..]);
    let (secret, is_secret) = if let Some((_, authority)) = word.rsplit_once("://") {
        match authority.split_once(':') {
            Some((user, "" | "x-oauth-basic")) if !user.contains('/') => return Some(at - authority.len()..at),
            Some((user, password)) => {
                let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
                (password, !user.contains('/') && !is_port && Some(password).is_some_and(is_literal))
            }
            None => (authority, authority.len() >= 20 && authority.bytes().all(is_name_byte)),
        }
    } else if let Some((_, login)) = word.split_once("jdbc:oracle:") {
        (login.split_once('/')?.1, true)
    } else {
        // Without a scheme, `npm:name@1` and `image:tag@sha256:…` look much the same.
        let (user, password) = word[word.find('=').map_or(0, |at| at + 1)..].split_once(':')?;
        let is_socket = host.starts_with("tcp(") || host.starts_with("unix(");
        let is_host = host.starts_with(|first: char| first.is_ascii_alphanumeric()) && !host.starts_with("sha256:");
        let is_user = !last_name(user).is_empty() && !["npm", "mailto", "jsr"].contains(&last_name(user));
        (password, (is_socket && is_literal(password)) || (is_user && is_host && values::looks_secret(password)))
    };
    is_secret.then_some(at - secret.len()..at)
}

/// Here even a short number or `null` is the password.
fn is_literal(password: &str) -> bool {
    values::could_be_secret(password) || password.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// To its last line, or as far as it goes on like a key.
fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let label_start = start + "-----BEGIN ".len();
    let label = text[label_start..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b' ').count();
    let body_start = label_start + label + text[label_start + label..].bytes().take_while(|byte| *byte == b'-').count();
    if !text[label_start..label_start + label].contains("PRIVATE KEY") {
        return None;
    }
    let rest = &text[body_start..];
    let body = &rest[..rest.find("-----").unwrap_or(rest.len())];
    if rest[body.len()..].starts_with("-----END") {
        return Some(body_start..body_start + body.len());
    }
    let is_key_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=\\\r\n".contains(byte);
    Some(body_start..body_start + body.bytes().take_while(is_key_byte).count())
}
